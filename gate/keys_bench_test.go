package gate

import (
	"strings"
	"testing"
)

// BenchmarkMasking compares commands that strain the masks with a plain one of the same size.
func BenchmarkMasking(b *testing.B) {
	b.Setenv("SHOP_TOKEN", "made-up-7Hq2-x9Lm41")
	g, err := Open(Options{Home: b.TempDir(), UserHome: b.TempDir(), Unrecorded: true})
	if err != nil {
		b.Fatal(err)
	}
	for name, unit := range map[string]string{
		"plain": "ls a; ", "fields": "pw=a.b/", "logins": "://a:b", "quotes": `"'a b' "`, "passwords": "zip -P a1b2c3d4e5 a;",
		"real": "echo made-up-7Hq2-x9Lm41;", "variables": `$GH_TOKEN `, "requests": "curl -u $GH_TOKEN https://api.github.com;",
		"writes": "echo token=q7Zk2Vx9Lm4Rt8Wn3Bc6Hd1P >a;", "headers": "-----BEGIN PRIVATE KEY-----\\nAAAAAAAAAAAAAAAAAAAA ",
	} {
		call := Call{Tool: "exec", Params: params{"command": "curl a.b " + strings.Repeat(unit, 1e6/len(unit))}, Dir: b.TempDir()}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				g.Decide(call)
			}
		})
	}
}
