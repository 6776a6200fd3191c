"""Ways in which secrets turn up. PW stands for a password that a person chose, KEY for a generated value."""

FORMS = r"""
CACHE_PASSWORD=PW
PRIMARY_DB_PASSWORD="PW"
COSMOS_PRIMARY_KEY=KEY
FB_PAGE_ACCESS_TOKEN=KEY
DB_PW=PW
SECRET_KEY_BASE=PW
PUBLIC_URL_SIGNING_SECRET=KEY
PASSWORD_FOR_REPLICA=PW
GITHUB_TOKEN_CI=KEY
AUTH_SALT=KEY
TWILIO_AUTH=KEY
set SMTP_PASS=PW
$env:ADMIN_PWD = 'PW'
ENV API_SECRET KEY
API_TOKEN ?= KEY
DB_PASSWORD=${DB_PASSWORD:-PW}
spring.datasource.password=PW
//registry.example.com/:_authToken=KEY
_auth=KEY
{"auths": {"registry.example.com": {"auth": "KEY"}}}
{"name":"DB_PASSWORD","value":"PW"}
- name: REDIS_PASSWORD⏎  value: PW
{"ParameterKey": "MasterPassword", "ParameterValue": "PW"}
<add key="SmtpPassword" value="PW" />
<key>APIToken</key>⏎<string>KEY</string>
variable "db_password" {⏎  type = string⏎  default = "PW"⏎}
password: >-⏎  PW
client-key-data: KEY
define('DB_PASSWORD', 'PW');
props.setProperty("password", "PW");
'password' => 'PW',
const apiKey: string = "KEY";
var adminPassword string = "PW"
#define WIFI_PASS "PW"
const char psk[] = "PW";
if (password === "PW") {
builder.password("PW").build()
requests.get(url, auth=("deploy", "PW"))
smtp.login("bot@example.com", "PW")
mysqli_connect("localhost", "root", "PW", "shop");
CREATE USER app IDENTIFIED BY 'PW';
ALTER ROLE app WITH LOGIN PASSWORD 'PW';
CREATE LOGIN app WITH PASSWORD = N'PW';
requirepass PW
redis-cli -h cache -a 'PW' ping
docker login -u ci -p PW registry.example.com
echo "PW" | docker login --password-stdin
echo 'deploy:PW' | sudo chpasswd
sqlcmd -S db -U sa -P 'PW'
ldapsearch -x -D cn=admin -w PW
openssl pkcs12 -passin pass:PW
keytool -list -storepass PW
htpasswd -bc .htpasswd ops PW
smbclient //nas/share -U ops%PW
zip -P PW out.zip a.txt
gh secret set DEPLOY_TOKEN --body "KEY"
kubectl create secret generic db --from-literal=password=PW
vault login KEY
npm config set _authToken KEY
git config github.token KEY
machine example.com login ci password PW
db.example.com:5432:shop:app:PW
app:PW@tcp(db:3306)/shop
sqlplus scott/PW@orcl
jdbc:sqlserver://db;user=sa;password=PW;encrypt=true
DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=KEY;EndpointSuffix=example.net
https://files.example.net/a.zip?sv=2024-05-04&sp=r&sig=KEY
https://maps.example.com/api?key=KEY&q=oslo
https://fn.example.net/api/run?code=KEY
otpauth://totp/shop:ops?secret=KEY&issuer=shop
Cookie: sessionid=KEY; theme=dark
Set-Cookie: connect.sid=KEY; Path=/
PRIVATE-TOKEN: KEY
Ocp-Apim-Subscription-Key: KEY
enable secret 0 PW
| host | user | password |⏎|---|---|---|⏎| db | app | PW |
user,password,role⏎ops,PW,admin
| Password | PW |
Password:⏎PW
Here is the token for the staging cluster:⏎⏎```⏎KEY⏎```
GRAPH_AUTH=admin/PW
Mysql -u root -pPW shop
jwt.encode(claims, "PW", algorithm="HS256")
cy.get('#password').type('PW')
staging pw is PW
creds are admin:PW
the login is ops@example.com / PW
sign in as ops with PW as the password
PW is the root password
user admin pass PW
pass: PW
the wifi password's PW
I just reset the password on the old grafana box over there, it's now PW
forgot the password again? It's PW
try this key, it should work: KEY
rotated the webhook secret, the new one is KEY
Generated admin password (store it safely): PW
das Passwort lautet PW
#define MODEM_PASS "PW"
I set the admin password to "PW" so that's done
host=db port=5432 user=ops password=PW sslmode=require
the pasword should be PW unless it was reset
client = Client(account, 'KEY')
 id | api_token⏎----+----------⏎  3 | KEY
le mot de passe est PW
lösenordet är PW
password (staging): PW
you can sign in with ops@example.com and PW
mosquitto_pub -u iot -P PW -t status
args: ["--db-password", "PW"]
aws ssm put-parameter --type SecureString --value PW
пароль от базы: PW
パスワードはPWです
""".strip().splitlines()
