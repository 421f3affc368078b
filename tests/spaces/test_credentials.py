import random
import re

import pytest

from spaces.lib.credentials import MASK, holds_credential, mask

# Each credential is between ⟦ and ⟧.
CREDENTIALS = r"""
the redis auth is ⟦Mn28vbq7Ls⟧, see if that connects
NAS password: ⟦k9$Lamp?Post⟧
post to https://discord.com/api/webhooks/118000000000000001/⟦aB3dE5fG7hJ9kL1mN3pQ5rS7-tU_9⟧ now
https://api.telegram.org/bot700000001:⟦AAb3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3z⟧/sendMessage
发到https://open.feishu.cn/open-apis/bot/v2/hook/⟦0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0⟧就行
https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=⟦0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0⟧
https://oapi.dingtalk.com/robot/send?access_token=⟦0f1e2d3c4b5a69788796a5b4c3d2e1f0⟧
https://a.webhook.office.com/webhookb2/⟦0f1e2d3c-4b5a-6978-8796@a5b4c3d2e1f0/IncomingWebhook/0f1e2d3c4b5a⟧
https://calendar.example.org/ical/me/private-⟦0f1e2d3c4b5a69788796a5b4c3d2e1f0⟧/basic.ics
https://files.example.org/a.pdf?se=2027&sig=⟦aB3dE5fG7hJ9kL1mN3pQ%2B5rS7⟧&sp=r
password: ⟦$ilver9Fox!⟧
password: ⟦(Fox)9&Hen;2⟧
Password - ⟦Quartz8Lane⟧
The password for the old NAS in the attic is ⟦Quartz8Lane⟧.
The password for db.example.org is ⟦Quartz8Lane⟧, I think
the password I use at work is ⟦Quartz8Lane⟧
Password for the guest network: ⟦Quartz8Lane⟧
I changed the password to ⟦Quartz8Lane⟧ yesterday
The password has been reset to ⟦Quartz8Lane⟧
my password's ⟦Quartz8Lane⟧
sign in as ada with password ⟦Quartz8Lane⟧ and look around
use ⟦Quartz8Lane⟧ as the password
⟦Quartz8Lane⟧ is my wifi password
username/password: ada/⟦Quartz8Lane⟧
the credentials are ada / ⟦Quartz8Lane⟧
My password is ⟦marmalade⟧.
The wifi password is ⟦PurpleOtterDances⟧ for now
The passphrase is ⟦otter-lamp-gravel-moon⟧
The password is ⟦Sun$hine⟧ there
The passphrase is "⟦otter lamp gravel moon⟧"
the password is ⟦73910455⟧
my PIN is ⟦7391⟧
The password is **⟦Quartz8Lane⟧**
The password is **`⟦Quartz8Lane⟧`**
**Password:** ⟦Quartz8Lane⟧
**Password**: `⟦marmalade⟧`
**Password: ⟦Quartz8Lane⟧**
| password | ⟦Quartz8Lane⟧ |
The API key for billing is `⟦9f8e7d6c5b4a3921⟧`
The token is ⟦tk4Zq81LmN⟧
DB_PASS=⟦marmalade⟧ ./migrate
⟦Clay$7140qv⟧
It's ⟦Clay$7140qv⟧.
是 ⟦Admin@2024⟧
log in to staging as ada@example.org / ⟦Qv7!mz41Kp⟧ first
后台用 admin/⟦Admin2024⟧ 登录
Password:: ⟦Quartz8Lane⟧
Password for the PDF - ⟦Quartz#8⟧
Key: ⟦Quartz#81⟧
网盘提取码: ⟦w3m8⟧
  auth: ⟦Wq7nTz4xPb2d⟧
  signKey: ⟦Lm52rVxq90KcYe⟧
sk = "⟦Lm52rVxq90KcYe⟧"
PGPASSWORD=⟦marmalade⟧ psql
export SMTP_PWD='⟦otter lamp⟧'
REDIS_PW=⟦Quartz8Lane⟧
DB_PASSWORD_PROD=⟦Quartz8Lane⟧
JWT_SECRET=⟦marmalade⟧
SECRET_KEY = "⟦django-insecure-q(8z!m#2&k)0x$⟧"
MAPS_KEY=⟦9f8e7d6c5b4a39210a1b⟧
aws_secret_access_key = ⟦q8Zr/T2mK+x9LwP4vN7cB1dF6gH3jS5aE0yU⟧
{"user": "ada", "password": "⟦otter \"lamp\" moon⟧", "port": 5}
{\"password\": \"⟦marmalade⟧\"}
{dbPass: '⟦marmalade⟧'}
  password: ⟦marmalade⟧
password: str = "⟦marmalade⟧"
connect(user="ada", password="⟦marmalade⟧")
os.environ["DB_PASS"] = "⟦marmalade⟧"
define('DB_PASSWORD', '⟦marmalade⟧');
user.set_password("⟦Quartz8Lane⟧")
<password>⟦marmalade⟧</password>
Server=db;Pwd=⟦Quartz8;Lane⟧;Database=shop
https://example.org/?access_token=⟦tk4Zq81LmN⟧&page=2
redis://:⟦marmalade⟧@cache:6379
postgres://ada:⟦p@ss$w0rd#⟧@db/shop
Authorization: Basic ⟦YWRhOm1hcm1hbGFkZQ==⟧
curl -H "Authorization: Bearer ⟦tk4Zq81LmN⟧" example.org
X-Api-Key: ⟦tk4Zq81LmN⟧
Cookie: theme=dark; sessionid=⟦tk4Zq81LmN⟧; lang=en
curl -s -u ada:⟦marmalade⟧ example.org
curl --user 'ada:⟦Quartz8Lane⟧' example.org
mysql -u ada -p⟦marmalade⟧ shop
mysqldump -p'⟦otter lamp⟧' shop
deploy --db-password ⟦marmalade⟧ --force
deploy --token=⟦tk4Zq81LmN⟧
["deploy", "--password", "⟦marmalade⟧"]
sshpass -p ⟦marmalade⟧ ssh host
redis-cli -h cache -a ⟦marmalade⟧ ping
docker login -u ada -p ⟦marmalade⟧
echo '⟦marmalade⟧' | sudo -S ls
CREATE USER ada IDENTIFIED BY '⟦marmalade⟧';
ALTER ROLE ada WITH PASSWORD '⟦marmalade⟧';
数据库密码是⟦Quartz8$Lane⟧，别外传
密码改成⟦marmalade⟧了
我把密码已经重置为 `⟦Quartz8Lane⟧`
口令为“⟦芝麻开门⟧”
密码：⟦739104⟧。
WiFi密码⟦Quartz8Lane⟧
密码（测试环境）：⟦Quartz8Lane⟧
账号密码是ada/⟦Quartz8Lane⟧
用⟦Quartz8Lane⟧作为密码
密鑰是⟦tk4Zq81LmN⟧
The password on the NAS, since you ask, is ⟦Quartz8Lane⟧
What was the password? It's ⟦Quartz8Lane⟧
set the password to ⟦marmalade⟧
passwd: ⟦evening⟧
CI_TOKEN=⟦qwhzkrmxvb⟧
mysql -u ada -p ⟦Quartz8Lane⟧
https://⟦9f8e7d6c5b4a39210a1b⟧@example.org/shop.git
ada:⟦marmalade⟧@tcp(db1a2b:3306)/shop
![](https://example.org/a.svg?token=⟦tk4Zq81LmN⟧)](https://example.org)
{"password": "⟦marmalade⟧", "host": "Build7Server"}
密码如下：⟦Quartz8Lane⟧
passphrase: ⟦otter lamp gravel moon⟧
password: ⟦redis123⟧
password: ⟦vault-prod-2031⟧
password: ⟦Snow_Is_Falling⟧
İİ password: ⟦Quartz8Lane⟧ İ
"""
ON_MANY_LINES = [
    "密码为手机号后六位：⟦731904⟧",
    "压缩包密码见下：\n⟦Quartz8Lane⟧",
    "Password:\xa0⟦Quartz8Lane⟧",
    "the password is\u202f⟦Basalt9Road⟧",
    "as promised, the alarm password\r\nis ⟦Quartz8Lane⟧ from today",
    "> the password for\n> the admin account is ⟦Quartz8Lane⟧",
    "the password is\n⟦Quartz8Lane⟧ from today",
    "> [!note] Alarm password\n> ⟦Quartz8Lane⟧",
    "Site: printer | Password: ⟦gravel horse⟧ | Room: 4\nSite: NAS | Password: ask me",
    "Site: bank | 登录密码: ⟦sunflower⟧\npassword: SecretStr | None",
    "| User | ada |\n| Password | ⟦Quartz8Lane⟧ |\n| Location | attic |",
    "Site | Password | Note\nSite: NAS | Password: ⟦marmalade⟧ | Note: old",
    "| Site | User | Password |\n|---|---|---|\n| NAS | ada | ⟦marmalade⟧ |\n| Mail | ada | n/a |\n\n| a | b | other |",
    "System User Password\nKiln archive nora ⟦Glaze4409k⟧\nLab bo none\nAsk the porter for others",
    "邮箱授权码：⟦QWHZKDJEUCNSLAOP⟧",
    "Site User Password\nAlpha olav none\nBeta ingrid ⟦Loon31z!⟧\nRooms are 2nd floor",
    "网站 密码 备注\n路由器 ⟦Quartz8Lane⟧ 阁楼",
    "网站 | 登录密码\n路由器 | `⟦Quartz8Lane⟧`\n",
    'name,password,note\r\n"NAS, attic",⟦Quartz8Lane⟧,old\r\n',
    "Wi-Fi password\tRoom\n⟦73910455⟧\tHall\nchanged\tAttic",
    "The password is:\n\n```\n⟦Quartz8Lane⟧\n```",
    "- name: DB_PASSWORD\n  value: ⟦marmalade⟧\n- name: PORT",
    "mysql -u ada \\\n  -p⟦marmalade⟧",
    "⟦-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES\n\nQUJD\n-----END RSA PRIVATE KEY-----⟧",
    "token=⟦" + "a1B2" * 500 + "⟧ next",
    'token="⟦' + "a1B2" * 500 + '⟧" next',
]
ORDINARY = r"""
  key: Section2Title
@Base64Encoded
react@18-rc
Base64Encoder
Use Python3!
see src/admin/UserList2 and admin/UserList2.vue
ada@example.org / bo@example.org
Ada7@Example.org
https://docs.example.org/webhooks/how-to-verify-v2-payload-signatures
https://github.com/acme/git-hooks/commit/0f1e2d3c4b5a69788796a5b4c3d2e1f00f1e2d3c
https://example.org/search?code=en-GB&key=title
The token is base64url-encoded and the secret is AES-256-encrypted.
The password is SHA256-hashed, and the old password was MD5.
The token is Base58Check-encoded
The password is one-time.
It needs a password to authenticate.
primary key: 550e8400-e29b-41d4-a716-446655440000
password = make_password(None)
def fetch_token(self) -> TokenResponse:
The secret is AES-256-GCM
The password is bcrypt-hashed.
The password is 12-character at least
The password is 128 characters long
The password is case-sensitive.
My password is wrong!
The password is expired, and the token is invalid.
The password is stored in 1Password.
The password is in `config/secrets.yml`
The password for the NAS is on the fridge.
The best part of a password is entropy.
The secret is consistency.
The key is 30-minute sessions
The token is OAuth2-compatible
The token is valid for 3600 seconds
The password was changed 2031-04-05
Send the password to ada@example.org
Password: use a long one
Password: required
password: string;
password: Optional[str] = None
password = request.form["password"]
password = getpass()
password = os.environ["DB_PASS"]
password: process.env.DB_PASS,
password = user_input
password = models.CharField(max_length=128)
connect(password=pw1_hash.value, user=user)
connect(password=chosen)
if password == confirmation:
password2 = form.cleaned_data
DB_PASS=$DB_PASS
DB_PASS="${DB_PASS:-}"
password: {{ vault_db_password }}
password: <password>
password: ********
API_KEY=your-api-key-here
API_KEY=sk-...
PASSWORD_FILE=/run/secrets/db1
PWD=/home/ada/project2
BYPASS=yes2all
max_tokens=40960000
token = "identifier"
tokenizer = "cl100k_base"
key: "user_profile_v2"
first_pass = results
{"password": "Enter your password"}
{"password": "", "user": "ada"}
<input type="password" name="password1">
input("Password: ") or input("Again: ")
Use the --password flag, or --password-stdin
mysql -u ada -p shop
mysql -P3306 -p"$DB_PASS"
docker run --name mysql -p3306:3306 mysql
mkdir -p build2024
curl -u ada:$TOKEN example.org
postgres://ada:${DB_PASS}@db/shop
http://localhost:8000/@ada
Authorization: Bearer <token>
the bearer of bad news
We crossed the pass at 2400m; the pass is 35km long.
密码是什么？密码为空，密码是8位数
密码是base64编码的
密码用bcrypt加密
密码学是RSA2048的基础
令牌是JWT格式
"""
MARKED = [*CREDENTIALS.strip("\n").splitlines(), *ON_MANY_LINES]


@pytest.mark.parametrize("marked", MARKED, ids=lambda text: text[:50])
def test_a_credential_is_masked_whole_and_nothing_else_is(marked):
    text, masked = re.sub("[⟦⟧]", "", marked), re.sub("(?s)⟦.*?⟧", MASK, marked)
    assert (mask(text), holds_credential(text)) == ((masked, 1), True)
    assert (mask(masked), holds_credential(masked)) == ((masked, 0), False)


@pytest.mark.parametrize("text", ORDINARY.strip("\n").splitlines())
def test_prose_code_and_placeholders_stay(text):
    assert mask(text) == (text, 0)


@pytest.mark.parametrize(
    "table",
    [
        "| Model | Max tokens |\n|---|---|\n| small | 128000 |",
        "Model: small | Tokens: 8,192",
        "Model Tokens\nsmall 128k",
    ],
)
def test_a_count_of_tokens_stays(table):
    assert mask(table) == (table, 0)


def test_a_credential_is_masked_where_its_text_repeats_it_with_no_label():
    text = "Try Xk29qa77 first.\npassword: Xk29qa77\n再输入Xk29qa77即可, not Xk29qa771"
    assert mask(text)[0] == text.replace("Xk29qa77", MASK, 3)


def test_each_credential_is_counted_once():
    text = f"DB_PASS=Quartz8Lane API_KEY=sk-{'a1' * 12} mysql --password=marmalade"
    assert mask(text) == (f"DB_PASS={MASK} API_KEY={MASK} mysql --password={MASK}", 3)


@pytest.mark.parametrize("sentence", ["Change the password from {} to {}.", "密码从{}改成{}"])
def test_the_old_password_goes_with_the_new(sentence):
    assert mask(sentence.format("Quartz8Lane", "Basalt3Road")) == (sentence.format(MASK, MASK), 2)


def test_masking_any_jumble_twice_changes_nothing_and_leaves_masks_whole():
    pieces, chance = re.findall(r"\w+|\W", re.sub("[⟦⟧]", "", CREDENTIALS)), random.Random(1)
    for _ in range(2_000):
        starts = chance.choices(range(len(pieces)), k=6)
        masked, count = mask("".join(piece for start in starts for piece in pieces[start : start + 7]))
        assert (mask(masked), masked.count(MASK)) == ((masked, 0), count)


@pytest.mark.parametrize("heading", ["## Server password\n", "## 数据库密码\n\n", "**Wifi password**\n\n```\n"])
@pytest.mark.parametrize(
    ("line", "is_password"),
    [("Urchin$7730q", True), ("Haidai7730q", True), ("Rotated", False), ("Ask Bo for it, room 7730", False)],
)
def test_a_password_is_known_by_the_heading_above_it(heading, line, is_password):
    assert mask(f"{heading}{line}\n")[0] == f"{heading}{MASK if is_password else line}\n"


@pytest.mark.parametrize(
    ("heading", "cell", "is_password"),
    [("Pass", "Hive8821kq", True), ("PW", "marmalade", True), ("Pass", "1204", False), ("Pass", "skipped", False)],
)
def test_a_short_heading_names_a_column_of_passwords_too(heading, cell, is_password):
    table = f"| Site | {heading} |\n|---|---|\n| Alpha | {{}} |"
    assert mask(table.format(cell))[0] == table.format(MASK if is_password else cell)
