package sql

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func read(t *testing.T, text string) *Script {
	t.Helper()
	script, err := Read(text)
	if err != nil {
		t.Fatal(err)
	}
	return script
}

func TestStatements(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []Statement
	}{
		"no last semicolon":  {"USE a;;\n  USE b", []Statement{{Position{1, 1}, "USE a", nil}, {Position{2, 3}, "USE b", nil}}},
		"a file of Windows":  {"\ufeffUSE a;\r\nSET 'k' =\r\n'v';\r\n", []Statement{{Position{1, 1}, "USE a", nil}, {Position{2, 1}, "SET 'k' =\n'v'", nil}}},
		"semicolons as text": {"SELECT 'it''s;', `a;``b`, E'\\';'", []Statement{{Position{1, 1}, "SELECT 'it''s;', `a;``b`, E'\\';'", nil}}},
		"comments":           {"-- it's;\n/* ü; */ USE /* a\n*/ b -- c;", []Statement{{Position{2, 10}, "USE     \n   b", nil}}},
		"comments as text":   {"SET 'k' = '-- /*'", []Statement{{Position{1, 1}, "SET 'k' = '-- /*'", nil}}},
		"a hint":             {"SELECT /*+ STATE_TTL('a' = '1;d') */ 1", []Statement{{Position{1, 1}, "SELECT /*+ STATE_TTL('a' = '1;d') */ 1", nil}}},
		"a statement set": {"execute statement set begin INSERT a CASE b END; INSERT c; end; USE d", []Statement{
			{Position{1, 1}, "execute statement set begin INSERT a CASE b END; INSERT c; end", nil}, {Position{1, 65}, "USE d", nil},
		}},
		"the client's form of a set": {"BEGIN STATEMENT SET; INSERT a; END;", []Statement{
			{Position{1, 1}, "BEGIN STATEMENT SET", nil}, {Position{1, 22}, "INSERT a", nil}, {Position{1, 32}, "END", nil},
		}},
		"a set without its end": {"EXECUTE STATEMENT SET BEGIN INSERT a;", []Statement{{Position{1, 1}, "EXECUTE STATEMENT SET BEGIN INSERT a;", nil}}},
		"variables": {"CREATE t WITH ('a' = '${A}:${B_2}', 'b' = ${C})", []Statement{
			{Position{1, 1}, "CREATE t WITH ('a' = '${A}:${B_2}', 'b' = '$C')", []string{"CREATE t WITH ('a' = '", "A", ":", "B_2", "', 'b' = '", "C", "')"}},
		}},
		"no variables": {"SELECT '$${A} ${lower} $B' -- ${C}", []Statement{{Position{1, 1}, "SELECT '${A} ${lower} $B'", nil}}},
	} {
		if diff := cmp.Diff(c.want, read(t, c.text).Statements); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"-- nothing\n;":                      "has no statement",
		"USE a;\n SET 'k' = 'v;":             "line 2, column 12: this string is never closed",
		"USE `a":                             "line 1, column 5: this name is never closed",
		"USE a /*/":                          "line 1, column 7: this comment is never closed",
		"INSERT INTO a VALUES ('${TOKEN}')":  "line 1, column 23: ${TOKEN} may stand only in the value",
		"CREATE VIEW v AS SELECT 'a' = ${B}": "${B} may stand only",
		"INSERT INTO a /*+ OPTIONS('password' = '${B}') */ SELECT 1": "${B} may stand only",
		"CREATE TABLE ${A} (n INT)":                                  "${A} may stand only",
		"SET '${A}' = 'b'":                                           "${A} may stand only",
		"SET 'pipeline.name' = ${A}":                                 "${A} may stand only",
		"CREATE t WITH ('a' = E'${B}')":                              "${B} may stand only",
		"USE a;\nSET 'execution.savepoint.path' = 's3://b/old'":      "line 2, column 1: only the manifest can set execution.savepoint.path",
		"SET execution.state-recovery.path=s3://b/old":               "only the manifest can set execution.state-recovery.path",
		"set ' state.checkpoints.dir' = 's3://b'":                    "only the manifest can set state.checkpoints.dir",
	} {
		if _, err := Read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWhatAScriptSets(t *testing.T) {
	script := read(t, "SET 'parallelism.default' = '4'; SET execution.runtime-mode = batch; INSERT INTO a /*+ OPTIONS('pass' = 'it''s') */ SELECT 1")
	want := &Script{
		Statements: script.Statements[:2], Digest: script.Digest, RuntimeMode: "batch", HasOptionsHint: true,
		Options:  [][2]string{{"pass", "it's"}},
		Warnings: []string{"line 1, column 1: parallelism.default is ignored, as the manifest sets the job's parallelism"},
	}
	if diff := cmp.Diff(want, script); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlyCommentsAndLayoutLeaveTheDigestAlone(t *testing.T) {
	const text, released = "INSERT INTO a SELECT b, 'c d' FROM e WHERE f <= 1.5; USE g", "e5168a4f02af0b8c7567c0ef1188d71c"
	if got := read(t, text).Digest; got != released {
		t.Errorf("the digest is now %s, which would restart every SQL job", got)
	}
	for other, same := range map[string]bool{
		"-- x\r\nINSERT  INTO a\n\tSELECT b,'c d' /* y */ FROM e WHERE f<=1.5;;USE g;": true,
		strings.Replace(text, "c d", "c  d", 1):                                        false,
		strings.Replace(text, "<=", "< =", 1):                                          false,
		strings.Replace(text, "b,", "B,", 1):                                           false,
		strings.Replace(text, ";", "", 1):                                              false,
		strings.Replace(text, "SELECT", "SELECT /*+ X */", 1):                          false,
	} {
		if got := read(t, other).Digest == released; got != same {
			t.Errorf("%q has the same digest: %t", other, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("CREATE t WITH ('a' = ${B}); EXECUTE STATEMENT SET BEGIN INSERT /*+ OPTIONS( */ E'\\'' `c` -- d\n; END")
	f.Fuzz(func(t *testing.T, text string) {
		script, err := Read(text)
		if err != nil {
			return
		}
		for _, statement := range script.Statements {
			if statement.Text == "" || statement.Parts != nil && len(statement.Parts)%2 == 0 {
				t.Errorf("%q has the statement %+v", text, statement)
			}
		}
	})
}
