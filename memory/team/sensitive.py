"""What is neither offered for sharing nor shared with the rest, unless the person shares that very entry.

It leans towards holding back: an entry held in error costs one press of Share.
"""

import re
from functools import lru_cache

from core.text.redaction import redact_strictly


def _any_of(words: str) -> str:
    """Whole words or phrases, with `_` for a space and `*` for any ending."""
    return r"\b(?:" + "|".join(words.replace("*", r"\w*").split()).replace("_", r"[\s-]+") + r")\b"


_HEALTH = re.compile(
    _any_of("""
        chemo* \\w+(?:traline|oxetine|opram|azepam|formin|triptan) adderall ritalin prozac xanax ozempic
        cancer* tumou?r* oncolog* leuk[ae]+mia radiotherapy dialysis diabet* insulin epilep* asthma* migraine*
        surgery surgeon hospital* clinic hospice doctor'?s?_(?:appointment|note|visit|order)s? dentist
        (?:my|his|her|their)_(?:doctor|health|back|knee|wrist|heart|condition|treatment|operation|diagnosis)
        therapist therapy psychiatr* psycholog* counsell?(?:ing|or) physio* rehab medicat* meds prescription*
        antidepress* diagnosed_with illness* disease* sick sickness unwell ill covid flu hiv pregnan* miscarr*
        maternity paternity ivf abortion menopaus* depress(?:ed|ion) anxiety panic_attack* burn(?:ed|t)?_?out
        burnout bipolar adhd autis* dyslexi* ptsd ocd schizo* dementia alzheimer* parkinson* disabilit*
        wheelchair allerg* c?oeliac celiac crohn* arthritis sclerosis heart_attack (?:a|his|her|my)_stroke
        injur* concussion chronic insomnia alcoholi* addict* sober suicid* (?:mental|poor|bad)_health medical
        colou?r_?blind deaf blood_(?:pressure|test|sugar) bereave* funeral passed_away rsi carpal_tunnel
        biopsy mri transplant krank* schwanger* krebs therapie enferm[oa]* embaraz* cáncer malad(?:e|ie)*
        enceinte doente grávida
    """)
    + "|депресс|うつ|休職|抑郁|болен|больн|беремен|مريض|سرطان|حامل|生病|癌|怀孕|病気|妊娠|入院",
    re.IGNORECASE,
)
_PAY = re.compile(
    _any_of(r"""
        salar(?:y|ies|ied) wages? pay_?(?:rise|raise|cut|check|cheque|slip|band|grade) underpaid overpaid
        severance
        (?:a|his|her|my|their|no|the)_(?:\d+\S*_)?(?:raise|bonus)(?!_(?:an?|statement|points?|field|column))
        total_comp* compensation stock_options rsus? vesting equity_(?:grant|stake) (?:day|daily|hourly)_rate
        earns? earning (?:is|are|am|gets?|was|being)_paid_(?:\W?\d\S*|more|less) take_home mortgage bankrupt*
        in_debt gehalt* lohn sueldo* salario* salaire* salário*
    """)
    + r"|(?:[$€£]\s?\d[\d,.]{0,12}k?|\b\d[\d,.]{0,12}\s?(?:k|usd|eur|gbp|euros?|dollars|pounds))"
    + r"\s*(?:/|an?|per)\s*(?:year|yr|annum|hour|hr|day)\b"
    + r"|\b(?:gagne|ganha|gana|guadagna|verdient)\s.{0,20}\d"
    + r"|\b(?:makes?|making|charges?|is on|I'm on)\s+(?:about\s+|only\s+)?(?:[$€£]\s?\d|\d+k\b)"
    + "|зарплат|راتب|工资|給料|年収",
    re.IGNORECASE,
)
_PRIVATE_LIFE = re.compile(
    _any_of("""
        divorc* (?:lay|lays|laying)_off redundanc(?:y|ies)_(?:round|package|notice)s? made_redundant
        let(?:ting)?_(?:\\w+_){1,3}go having_a_baby parental_leave contractors? freelancers? interns?
        colleagues? co_?workers? boss i_(?:am|take|feel|suffer|was|have_been) i'm court_date dui jail prison
        custody affair girlfriend boyfriend wife husband spouse fianc* daughter (?:my|his|her|their)_son
        (?:my|his|her|their)_(?:mother|father|mum|mom|dad|kids?|sister|brother|baby|partner|boss|manager) gay
        lesbian bisexual transgender religio* muslim jewish christian immigra*
        visa_(?:status|expires|sponsor*) arrested convicted lawsuit harass* bull(?:y|ied|ying) misconduct
        disciplinary probation laid_off lay_?offs? (?:being|be|get|gets|getting|got)_(?:fired|sacked|let_go)
        resign* quitting job_hunting interviewing_(?:at|with|elsewhere)
        performance_(?:review|improvement_plan|plan) on_a_pip home_address date_of_birth born_on confidential
        between_us off_the_record (?:don'?t|do_not|never)_tell incompeten* idiot* moron* clueless
        untrustworthy he she him his her hers he's she's himself herself
    """),
    re.IGNORECASE,
)
_ROLES = _any_of("""
    colleagues? coworkers? teammates? interns? juniors? contractors? freelancers? boss ceo cto cfo founders?
    (?:our|the|new|my)_(?:pm|lead|designer|dev|devs|hire|guy|reviewer|tester|manager|client's_\\w+) \\w+_team
""")
# A capitalised word may be a tool as well as a person, so only what is said of people counts.
_SOMEONE = (
    rf"(?:\b(?!(?:The|This|That|It|We|You|They|If|When|Use|Tests?)\b)[A-ZÀ-Þ][a-zß-ÿ]+\b|@\w+|(?i:{_ROLES}))"
)
_OF_PEOPLE = _any_of("""
    sloppy careless lazy rude arrogant useless hopeless toxic difficult unreliable dishonest annoying stubborn
    defensive moody grumpy touchy drunk hungover incapable inexperienced underperform* struggl* overwhelmed
    stressed unhappy upset angry leaving quits? fired sacked promot(?:ed|ion) demoted lies lied liar hates?
    dislikes? blames? complain* argues? forgets? micromanag* slack(?:s|ing)_off rubber_?stamps? on_leave
    off_work out_of_\\w+_depth (?:bad|terrible|awful|weak|poor|slow|no_good|not_good|not_great)_(?:at|with)
    a_(?:pain|nightmare|jerk|liability) (?:can'?t|cannot|can_not)_be_(?:trusted|relied)
    (?:doesn'?t|does_not|don'?t|never)_(?:understands?|listens?|knows?|tests?|reviews?|get_along|reads?)
    (?:keeps?|always|constantly|tends_to)_(?:break*|miss*|ignor*|mess*|late) has_no_(?:idea|clue)
""")
_REMARK = re.compile(
    rf"{_SOMEONE}(?:['’]s)?(?:\s+[\w'’]+){{0,4}}?\s+(?i:{_OF_PEOPLE})"
    rf"|(?i:{_any_of('(?:not|don.?t|can.?t|never)_(?:trust|rely_on|let|ask|assign) blame distrust')})"
    rf"(?:\s+\w+){{0,3}}?\s+{_SOMEONE}"
    rf"|(?!Let's){_SOMEONE}['’]s\s+(?i:code|prs?|pull requests|work|reviews?|commits|estimates)\b"
)
_FIRST_NAME = _any_of("""
    Aaron Abdul Abigail Adam Aditya Adrian Ahmad Ahmed Aisha Akira Alan Albert Alberto Alejandro Alex
    Alexander Alexandra Ali Alice Alicia Alison Amanda Amelia Amir Amit Amy Ana Ananya Anders Andre Andrea
    Andreas Andrew Andy Angela Anil Anita Anna Anne Anthony Antonio Arjun Arthur Ashley Astrid Barbara Barry
    Ben Benjamin Beth Bill Bob Brad Brandon Brenda Brett Brian Bruce Bruno Camila Carl Carla Carlos Carmen
    Carol Caroline Catherine Charles Charlie Charlotte Chen Chloe Chris Christina Christine Christopher Claire
    Clara Colin Connor Craig Dan Dana Daniel Daniela Danny Darren Dave David Deborah Deepak Denise Dennis
    Derek Diana Diane Diego Dmitri Dominic Donna Doug Dylan Ed Eduardo Edward Elena Eli Elizabeth Ella Ellen
    Emily Emma Eric Erik Erin Ethan Eva Evan Fatima Felipe Felix Fernando Fiona Francesca Frank Fred Gabriel
    Gabriela Gareth Gary Gavin George Giovanni Giulia Gordon Grace Graham Greg Hana Hannah Hans Harry Hassan
    Heather Helen Henry Hiro Hiroshi Holly Hussein Ian Ibrahim Igor Imran Ines Ingrid Irina Isaac Isabel
    Isabella Ivan Jack Jacob Jake Jamal James Jamie Jan Jane Janet Jared Jason Javier Jay Jean Jeff Jen Jenna
    Jennifer Jenny Jeremy Jerry Jess Jesse Jessica Jill Jim Jin Joan Joanna Joao Joe Joel Johan John Jon Jonas
    Jonathan Jordan Jorge Jose Joseph Josh Joshua Juan Judy Julian Julie Justin Kai Karen Karim Karl Kate
    Katherine Katie Keith Kelly Ken Kenji Kevin Khalid Kim Kofi Kumar Kwame Kyle Lars Laura Lauren Layla Leah
    Lee Leila Lena Leo Liam Lily Linda Lisa Liz Lucas Lucia Lucy Luca Luis Lukas Luke Maja Manuel Marc Marco
    Marcus Marek Margaret Maria Marie Mario Marta Martha Martin Mary Maryam Mateo Matt Matthew Maya Megan
    Mehmet Mei Melissa Mia Michael Michelle Miguel Mike Mina Mohamed Mohammed Monica Muhammad Nadia Nancy
    Naomi Natalia Natalie Natasha Nate Nathan Neha Neil Nick Nicolas Nicole Nikhil Nina Noah Noor Nora Olga
    Oliver Olivia Omar Oscar Owen Pablo Paolo Pat Patricia Patrick Paul Paula Pavel Pedro Pete Peter Petra
    Phil Philip Pierre Piotr Pooja Priya Rachel Rafael Rahul Raj Rajesh Ralph Ravi Rebecca Ricardo Richard
    Rick Rita Rob Robert Roberto Robin Roger Rohan Ron Rosa Ross Roy Ruth Ryan Sally Sam Samantha Samir Samuel
    Sandra Sanjay Sara Sarah Scott Sean Sebastian Sergei Sergio Shane Sharon Simon Sofia Sonia Sophia Sophie
    Stefan Stephanie Stephen Steve Steven Stuart Sue Sunil Susan Sven Tanya Tara Tariq Ted Teresa Theo Thomas
    Tim Tina Tobias Todd Tom Tomas Tomasz Tony Tracy Trevor Tyler Valentina Vanessa Victor Victoria Vikram
    Vincent Vlad Walter Wei Wendy William Xavier Yara Yasmin Yuki Yusuf Zach Zara Zoe
""")
# Whatever is said of a named person may be a remark, unless it only says who looks after something.
_TURN_TO = _any_of(
    "ask ping contact cc tag email (?:owned|maintained|reviewed|approved)_by (?:owner|contact)_is"
)
_LOOKS_AFTER = _any_of("owns maintains reviews approves leads manages signs_off is_the_(?:owner|maintainer)")
_RESPONSIBLE = re.compile(rf"(?i:{_TURN_TO})\s+{_FIRST_NAME}|{_FIRST_NAME}\s+{_LOOKS_AFTER}")
_NAMED_NUMBER = re.compile(
    _any_of("""
        ssn social_security passport national_(?:id|insurance) ni_number nhs driver'?s?_licen[cs]e
        driving_licen[cs]e
        (?:tax|id|identity|account|routing|card|personal|phone|mobile)_(?:id|number|no|card) sort_code iban
        cvv cvc (?:credit|debit|company|corporate)_card amex mastercard visa aadhaar cpf dni nif bsn sin tin
        steuer*
    """)
    + r".{0,40}?\d(?:[\s.-]?\d){2}",
    re.IGNORECASE,
)
_SHAPED_NUMBER = re.compile(
    r"\b\d(?: \d{2,3}){5,7}\b|(?i:routing|checking|savings) \d{8}|"
    r"\b\d{3}-\d\d-\d{4}\b|\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}|\b[A-Z]{2}(?: ?\d\d){3} ?[A-D]\b"
    r"|\b\d{4}(?:[ -]\d{4,6}){2,3}\b|(?<![\w.])[3-6]\d{14,15}\b|\+\d{1,3}(?:[ .-]?\(?\d\)?){8,12}\b"
)
_KINDS = (
    ("health", _HEALTH),
    ("pay", _PAY),
    ("a card or identity number", _NAMED_NUMBER),
    ("a card or identity number", _SHAPED_NUMBER),
    ("a person", _PRIVATE_LIFE),
    ("a person", _REMARK),
)


@lru_cache(maxsize=4096)
def sensitivity(text: str) -> str:
    """What the entry seems to be about, such as "health"; empty when it may be shared."""
    # One that the person typed into the file is still there, though every page shows it masked.
    if redact_strictly(text) != text:
        return "a secret"
    text = text.replace("’", "'")
    about = next((kind for kind, pattern in _KINDS if pattern.search(text)), "")
    return about or ("a person" if re.search(_FIRST_NAME, _RESPONSIBLE.sub("", text)) else "")
