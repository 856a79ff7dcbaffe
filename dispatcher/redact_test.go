package dispatcher

import (
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestRedact(t *testing.T) {
	s := &step{
		spec:    model.Spec{Secrets: []string{"open", "open sesame"}},
		earlier: map[string]*revision{"old": {spec: model.Spec{Secrets: []string{"swordfish"}}}},
	}
	for text, want := range map[string]string{
		"bad login: open sesame":                             "bad login: ******",
		"the old version's swordfish":                        "the old version's ******",
		"cannot list s3://key:hunter2@bucket/a":              "cannot list s3://key:******@bucket/a",
		"no driver for jdbc:pg://h/db?user=u&password=x&a=b": "no driver for jdbc:pg://h/db?user=u&password=******&a=b",
		`LoginModule required password="a b" user="u";`:      `LoginModule required password=****** user="u";`,
		"abfs://container@account/a, parallelism=4":          "abfs://container@account/a, parallelism=4",
		strings.Repeat("é", maxText):                         strings.Repeat("é", maxText/2) + "…",
	} {
		if got := s.redact(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
