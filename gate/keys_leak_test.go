package gate

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// passwordForms are commands with a password in a known place. WHOLE stands for
// it as a shell word, and TEXT for it inside single quotes.
var passwordForms = []string{
	`echo WHOLE | sudo -S apt update`,
	`printf '%s\n' WHOLE | sudo -kS ls`,
	`sudo -S ls <<< WHOLE`,
	`p=WHOLE; echo "$p" | sudo -S ls`,
	`p=WHOLE; docker login -u bob -p "$p"`,
	`docker login -u bob -p WHOLE registry.example.com`,
	`echo WHOLE | docker login -u bob --password-stdin`,
	`echo bob:WHOLE | sudo chpasswd`,
	`sshpass -p WHOLE ssh host uptime`,
	`sudo mysql -u root -pWHOLE -e 'select 1'`,
	`redis-cli -a WHOLE ping`,
	`zip -P WHOLE a.zip a.txt`,
	`7z a -pWHOLE a.7z a.txt`,
	`htpasswd -b users bob WHOLE`,
	`openssl enc -aes-256-cbc -pass pass:WHOLE -in a.txt`,
	`some-tool --password WHOLE --verbose`,
	`some-tool --client-secret=WHOLE`,
	`some-tool login -u bob -p WHOLE`,
	`nmcli device wifi connect Home password WHOLE`,
	`snmpget -v3 -u bob -A WHOLE router.example`,
	`DB_PASSWORD=WHOLE ./migrate`,
	`export PGPASSWORD=WHOLE; psql`,
	`docker run -e POSTGRES_PASSWORD=WHOLE postgres`,
	`kubectl create secret generic db --from-literal=a=WHOLE`,
	`some-tool config set gateway.auth.token WHOLE`,
	`npm config set //registry.example.com/:_authToken WHOLE`,
	`gh secret set DEPLOY --body WHOLE`,
	`curl -u bob:WHOLE https://example.com`,
	`curl -H 'Cookie: session=TEXT' https://example.com`,
	`curl -H 'X-Api-Key: TEXT' https://example.com`,
	`curl -H 'Authorization: Bearer TEXT' https://example.com`,
	`curl -d 'user=bob&password=TEXT&next=home' https://example.com`,
	`curl 'https://example.com/a?b=1&key=TEXT'`,
	`psql 'postgres://app:TEXT@db.example.com/app'`,
	`psql 'host=localhost password=TEXT user=app'`,
	`echo 'JWT_SECRET=TEXT' >> .env`,
	"ls; fi; some-tool --token WHOLE",
	"cat > a.txt <<E\nit's\nE\nzip -P WHOLE a.zip a.txt",
}

const letters = "abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"

// password is a made-up value and the random pieces of it, none of which may be kept.
type password struct {
	value  string
	pieces []string
}

func awkwardPassword(random *rand.Rand) (p password) {
	joints := []string{"", " ", "$", "@", "!", "#", "'", `"`, "/", ":", "%", "*", `\`, "&", ";", "(", "é"}
	for i := range 3 {
		piece := "Q"
		for range 5 {
			piece += string(letters[random.IntN(len(letters))])
		}
		if p.pieces = append(p.pieces, piece); i > 0 {
			p.value += joints[random.IntN(len(joints))]
		}
		p.value += piece
	}
	return p
}

// fill puts a password into a form, quoted in one of the ways that people do.
func fill(form, value string, random *rand.Rand) string {
	inQuotes := strings.ReplaceAll(value, "'", `'\''`)
	words := []string{"'" + inQuotes + "'", `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(value) + `"`}
	if !strings.ContainsAny(value, ` '"\&;(`) {
		words = append(words, value)
	}
	return strings.NewReplacer("WHOLE", words[random.IntN(len(words))], "TEXT", inQuotes).Replace(form)
}

// everything takes a call through each path of the gate, and returns what a person or a model could read of it.
func (f *fixture) everything(call Call) string {
	f.t.Helper()
	effects, _ := f.Effects(call)
	asked := f.Decide(call)
	if asked.Verdict == Ask {
		if _, err := f.Answer(asked.Ticket, Always); err != nil {
			f.t.Fatal(err)
		}
	}
	if err := f.Observe(call, Outcome{Content: "done"}); err != nil {
		f.t.Fatal(err)
	}
	call.Asker, call.Agent = NobodyAsks, "job"
	return fmt.Sprintf("%s %+v %+v", effects, asked, f.Decide(call))
}

// stored returns the name and content of every file in the gate's home.
func (f *fixture) stored() string {
	f.t.Helper()
	var all strings.Builder
	err := filepath.WalkDir(f.Home(), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(name)
			all.WriteString(name + "\n" + string(data))
		}
		return err
	})
	if err != nil {
		f.t.Fatal(err)
	}
	return all.String()
}

func TestNoPartOfAPasswordIsStoredOrShown(t *testing.T) {
	f := setUp(t, "")
	random := rand.New(rand.NewPCG(14, 1))
	calls := map[string]string{}
	for _, form := range passwordForms {
		for round := range 4 {
			p := awkwardPassword(random)
			command := fill(form, p.value, random)
			if round == 0 && !strings.Contains(form, "\n") {
				command = "ssh host '" + strings.ReplaceAll(command, "'", `'\''`) + "'"
			}
			shown := f.everything(f.call("exec " + command))
			for _, piece := range p.pieces {
				if calls[piece] = command; strings.Contains(shown, piece) {
					t.Errorf("%s\nshows %s", command, piece)
				}
			}
		}
	}
	stored := f.stored()
	for piece, command := range calls {
		if strings.Contains(stored, piece) {
			t.Errorf("%s\nleft %s in the home", command, piece)
		}
	}
}

func TestParametersKeepNoSecret(t *testing.T) {
	f := setUp(t, "")
	const secret = "made up pa$$word"
	for tool, given := range map[string]params{
		"mcp__crm__login":    {"user": "bob", "apiKey": secret, "pin": 48151623.0},
		"mcp__http__call":    {"url": "https://example.com", "headers": params{"Authorization": "Bearer " + secret}},
		"mcp__db__query":     {"sql": "CREATE USER app WITH PASSWORD '" + secret + "'"},
		"mcp__http__submit":  {"body": `{"user": "bob", "password": "` + secret + `"}`},
		"mcp__host__set_env": {"name": "DB_PASSWORD", "value": secret},
		"mcp__page__type":    {"element": "Password field", "text": secret},
		"mcp__app__start":    {"args": []any{"--password", secret}},
		"mcp__db__run":       {"sql": "UPDATE users SET password=crypt('" + secret + "', salt) WHERE id=1"},
		"mcp__soap__call":    {"body": "<password>48151623</password>"},
		"shell":              {"command": []any{"docker", "login", "-p", secret}},
		"exec":               {"command": "./run", "env": params{"DB_PASSWORD": secret}},
	} {
		all := f.everything(Call{Tool: tool, Params: given, Dir: f.workspace, Conversation: "c"}) + f.stored()
		for _, part := range []string{"made up", "$word", "48151623"} {
			if strings.Contains(all, part) {
				t.Fatalf("%s kept %q", tool, part)
			}
		}
	}
}

func TestRecordsKeepNoDataAndNoGeneratedWord(t *testing.T) {
	f := setUp(t, "")
	for _, command := range []string{
		`echo "dear diary" > notes.txt`, `printf 'dear %s\n' diary | mail -s "dear subject" ann@example.com`,
		`echo dear diary | tee -a notes.txt`, `some-tool sign Vq7Zk2Xx9Lm4Rt8W`, "cat > pin.txt <<E\n4711\nE",
		`git show 9f3c1d7e5b2a48f6c0d9e1b7a3f5c8d2e4b6a0f1 /tmp/tmp.Xk29Zq7Lw4/a 0b9e4a1c-7d3f-4e28-9a6b-5c1d8f2e7a30`,
		`echo "touch made.txt" | sh`, `some-tool join Home 'Autumn#77'`, `python3 -c "box.login('bob', 'plainwords')"`,
	} {
		f.Decide(f.call("exec " + command))
	}
	stored := f.stored()
	for _, lost := range []string{"dear", "diary", "Vq7Z", "Autumn", "plainwords", "sha256:"} {
		if strings.Contains(stored, lost) {
			t.Errorf("%q is stored", lost)
		}
	}
	for _, kept := range []string{"ann@example.com", "notes.txt", "9f3c1d7e5b2a", "Xk29Zq7Lw4", "0b9e4a1c-7d3f", "touch made.txt"} {
		if !strings.Contains(stored, kept) {
			t.Errorf("%q is lost", kept)
		}
	}
}

func TestAMaskHidesNoCommand(t *testing.T) {
	f := setUp(t, "")
	write(t, f.workspace+"/.env", "PLANTED_TOKEN='touch planted-7.txt'")
	for command, want := range map[string]string{
		`TOKEN='shred a.txt'; eval "$TOKEN"`:                "shred a.txt",
		`TOKEN=reboot; $TOKEN`:                              "reboot",
		`TOKEN="abc$(some-tool wipe)def" ls`:                "$(some-tool wipe)",
		`echo 'some-tool wipe' | sudo -S sh`:                "some-tool wipe",
		`some-tool --password 'x; rm -rf ~/Documents'`:      "rm -rf ~/Documents",
		`sh -c 'TOKEN=abc some-tool wipe'`:                  "some-tool wipe",
		`zip -P production a.zip a; helm delete production`: "helm delete production",
		`SECRET=thesis.txt; rm $SECRET`:                     "thesis.txt",
		`curl 'https://a:b@bad.example#@good.example/'`:     "bad.example",
		`touch planted-7.txt`:                               "touch planted-7.txt",
		"cat <<E\nTOKEN='\nE\nsome-tool wipe #'":            "some-tool wipe",
	} {
		if got := f.Check(f.call("exec " + command)).View.Subject; !strings.Contains(got, want) {
			t.Errorf("%s is shown as %s", command, got)
		}
	}
}

func TestMaskingOutlivesItsRuleAndAUsersRuleMarks(t *testing.T) {
	f := setUp(t, "")
	write(t, f.Home()+"/rules.d/own.toml", `
[override."secret.literal"]
disabled = true

[[rule]]
id = "team.badge"
kind = "secret"
text.en = "A badge number"
match = { pattern = 'badge-\d{4}', keywords = ["badge-"] }`)
	var err error
	if f.Gate, err = f.Reopen(); err != nil {
		t.Fatal(err)
	}
	call := f.call("exec some-tool badge-4711 ghp_" + strings.Repeat("a", 36))
	if got := f.Check(call).View.Subject; got != "some-tool **** ****" {
		t.Error(got)
	}
	if err := f.Observe(f.call("read old.txt"), Outcome{Content: "badge-4711"}); err != nil || f.secretMark() == "" {
		t.Errorf("no mark, error %v", err)
	}
}
