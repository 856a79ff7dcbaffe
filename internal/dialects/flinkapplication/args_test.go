package flinkapplication

import (
	"strings"
	"testing"
)

var argumentLines = map[string][]string{
	"":                          nil,
	" a\tb\r\n c ":              {"a", "b", "c"},
	`--name "a  b" 'c d' ""`:    {"--name", "a  b", "c d", ""},
	`--name="a b" --empty=`:     {"--name=a b", "--empty="},
	`--json {"a":"b"} it's`:     {"--json", `{"a":"b"}`, "it's"},
	`--json '{"a": "b c"}'`:     {"--json", `{"a": "b c"}`},
	`--colour #fff \d+ $HOME é`: {"--colour", "#fff", `\d+`, "$HOME", "é"},
	`--sql "SELECT 'a' FROM t"`: {"--sql", "SELECT 'a' FROM t"},
}

func TestF28ArgumentsArriveUnchanged(t *testing.T) {
	for line, want := range argumentLines {
		escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", `\r`, "\n", `\n`, "\t", `\t`).Replace(line)
		equal(t, line, want, valid(t, `programArgs: "`+escaped+`"`).Program.Args)
	}
}

func FuzzSplitArgs(f *testing.F) {
	for line := range argumentLines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if args, err := splitArgs(line); err == nil {
			text := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", `"`, "", "'", "")
			equal(t, "all but blanks and quotes", text.Replace(line), text.Replace(strings.Join(args, "")))
		}
		if !strings.Contains(line, "'") {
			args, _ := splitArgs("'" + line + "'")
			equal(t, "the line in quotes", []string{line}, args)
		}
	})
}
