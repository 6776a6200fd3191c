"""Every place where a lower package calls an upper one, and all background work."""

from functools import partial

from assistant import first_minute
from assistant import forgetting as assistant_forgetting
from assistant.briefing import sections
from assistant.connect.state import check_agents
from assistant.first_minute.offering import FirstMinute
from assistant.following import follow_conversations
from assistant.recall.moments import get_ready
from assistant.rejudging import judge_again
from assistant.taking_back import heed_second_thoughts, take_back
from core import events, health, meaning, work
from core.embedding_download import Download
from core.llm import checks as model_checks
from core.llm.models import ModelCall
from core.work import UNHURRIED, add_job
from history import checks as history_checks
from history import forgetting as history_forgetting
from history import relocating, reply_lines, scope
from history.incoming import follow
from history.sync import commit_files, remotes, skill_folders
from history.sync import conflicts as sync_conflicts
from history.sync import run as sync
from history.sync.models import FormerRemote, Remote, Unplaced
from lessons import on_demand as lessons
from lessons.matching import read_ahead
from lessons.models import Consent, LessonEvent
from lessons.stopping.upgrade import spell_out_rules
from memory import after_turn, disputes, inbox, projects, purging
from memory import checks as memory_checks
from memory.filing import capture
from memory.git import conflicts, upkeep
from memory.proposals import Kind, register_kind
from memory.store import purge, undo, watching
from memory.store.changes import rescue_late_entries
from memory.team import share_offers
from memory.tidy import lesson_rules
from memory.warming import Warming, load_judgement
from naseem_web import forgetting as daemon_forgetting
from naseem_web.hooking import replay_spool
from skills import links
from skills import matching as skill_matching
from skills import runs as skill_runs
from skills import upkeep as skill_upkeep
from skills.importing import proposing
from skills.learning import drafts
from skills.learning import reading as skill_learning
from skills.models import Run as SkillRun
from skills.models import Trail
from studio import forgetting as studio_forgetting
from studio.chat import forgetting as chat_forgetting
from studio.chat import runs as chat_runs
from studio.chat.models import Chat
from studio.chat.models import Run as ChatRun
from studio.personas import runs as persona_runs
from studio.personas.briefing import PersonaRole
from studio.personas.learning import learn_from_runs


def wire() -> None:
    """Once for each opening of a data folder."""
    _connect_packages()
    _name_proposals()
    _join_purge()
    _add_jobs()
    _add_checks()


def _connect_packages() -> None:
    after_turn.steps += [
        heed_second_thoughts,
        capture.note_what_was_said,
        persona_runs.queue_if_cast,
        lessons.learn_lessons,
        skill_learning.notice_turn,
        take_back,
    ]
    capture.claimants.append(persona_runs.claims)
    sections.roles.append(PersonaRole())
    lesson_rules.readers.append(lessons)
    reply_lines.sources.append(skill_runs.lines_under_replies)
    projects.when_displaced.append(relocating.make_way)
    events.subscribe("projects", scope.forget_projects)
    # Not left to a job: agents' folders must be right by the time that a command returns.
    events.subscribe("changes", links.keep_in_step)
    events.subscribe("agents", links.keep_in_step)
    events.subscribe("changes", skill_matching.library_changed)
    events.subscribe("skills", skill_matching.library_changed)


def _name_proposals() -> None:
    skill_row = "skills/_proposal.html"
    for kind in (
        Kind("filing", "To file"),
        Kind(disputes.KIND, "Correction"),
        Kind("merge", "Merge"),
        Kind("project", "Project memory"),
        Kind(conflicts.KIND, "Git conflict", on_settled=conflicts.on_settled, final=True),
        share_offers.KIND,
        sync_conflicts.KIND,
        Kind(skill_folders.KIND.name, skill_folders.KIND.label, skill_row, needs_review=True),
        Kind("lesson", "Lesson"),
        Kind("retire", "Retire a lesson"),
        Kind("stop", "Stop the agent"),
        Kind(drafts.DRAFT, "New skill", skill_row, needs_review=True),
        Kind(drafts.EDIT, "Skill edit", skill_row, needs_review=True),
        Kind(proposing.KIND, "Skill import", skill_row, proposing.arrive_switched_off, needs_review=True),
        Kind(first_minute.FIND, "From your history"),
        Kind(first_minute.IMPORT, "Import"),
    ):
        register_kind(kind)


def _join_purge() -> None:
    """Every table, and every file of the data folder. Stores erase in this order."""
    purging.join()
    studio_forgetting.join()
    history_forgetting.join()
    history_forgetting.session_erasers.append(chat_forgetting.erase_chats)
    purge.join("sync.git", erase=sync.erase)
    purge.join_table(Trail, "steps", session="session")
    purge.join_table(SkillRun, session="session")
    assistant_forgetting.join()
    purge.join(Chat, ChatRun, erase=chat_forgetting.erase_words)
    daemon_forgetting.join()
    purge.join_table(ModelCall, "failure")
    purge.holds_no_words(Remote, FormerRemote, Unplaced, LessonEvent, Consent, "inbox-announced")


def _add_jobs() -> None:
    """`naseem wait` runs them in this order, until none gives another any work."""
    add_job("conflicts", conflicts.offer_choices, ["changes"], UNHURRIED)
    add_job("outside edits", watching.catch_up, ["files", "projects", "changes"], UNHURRIED / 2)
    add_job("late edits", rescue_late_entries, ["changes"], UNHURRIED, at_start=False)
    add_job("projects", upkeep.look_after_projects, ["files", "projects"], UNHURRIED)
    add_job("inbox", inbox.keep_current, ["changes", "proposals"], UNHURRIED)
    add_job("sharing", share_offers.keep_current, ["changes", "projects"], UNHURRIED)
    add_job("undo", undo.complete_waiting_undos, ["undo waiting", "projects"])
    add_job("embedding download", Download(), ["settings"])
    add_job("indexing", Warming(), ["changes", "projects"], UNHURRIED)
    add_job("judgement", lambda _hurry: load_judgement())
    add_job("personas", learn_from_runs, ["persona runs"])
    follower = follow.Follower()
    events.subscribe("pause", follower.read_up_to_now)
    add_job("history index", follow.Indexer(), ["history", "meaning"])
    add_job("moved projects", relocating.follow_moves, ["projects"])
    add_job("pulled commits", commit_files.place_commits, ["projects"])
    add_job("carrying lessons over", spell_out_rules, ["projects"])
    add_job("lessons", read_ahead, ["changes", "projects"])
    add_job("skills", skill_upkeep.catch_up, ["changes", "skills"])
    add_job("learning skills", skill_learning.read_conversations, ["history", "turn for skills"], UNHURRIED)
    add_job("filing", follow_conversations, ["conversations", "notes", "history"])
    add_job("first minute", FirstMinute(), ["history", "projects", "privacy"], UNHURRIED)
    add_job("recall", get_ready, ["starts"], UNHURRIED, at_start=False)
    add_job("judging again", judge_again, settle=UNHURRIED)
    add_job("chat", chat_runs.catch_up, [chat_runs.ORCHESTRATED])
    add_job("spool", replay_spool, ["conversations"])
    add_job("rest", meaning.rest)

    work.add_watcher(watching.watch_documents)
    work.add_watcher(skill_upkeep.watch_library)
    for watch in follower.watches:
        work.add_watcher(partial(follower.keep_watching, watch))


def _add_checks() -> None:
    health.add_check(memory_checks.waiting_work, banner=True)
    health.add_check(memory_checks.documents)
    health.add_check(memory_checks.embeddings)
    health.add_check(model_checks.model, banner=True)
    health.add_check(history_checks.transcripts)
    health.add_check(history_checks.search_index)
    health.add_check(remotes.check_remotes)
    health.add_check(skill_upkeep.check)
    health.add_check(check_agents)
    health.add_check(memory_checks.storage)
