package blank

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSecretsAreHiddenWhereverTheyTurnUp(t *testing.T) {
	object := json.RawMessage(`{
		"metadata": {"annotations": {"last-applied": "{\"spec\":{\"conf\":{\"s3.secret-key\":\"applied-<1>\"}}}\n"}},
		"spec": {
			"conf": {"db.password": 987654321, "pin.token": "x9", "url": "jdbc://me:in-url@db/orders"},
			"env": [{"name": "API_TOKEN", "value": "in-variable"}, {"name": "MYSQL_PWD", "value": "in-pwd"}, {"name": "DB_PASS", "value": "in-pass"}, {"name": "PROPERTIES", "value": "a: kept-line\nssl.password: in-line\n"}],
			"args": ["--password", "in-list", "--topic", "kept-argument"], "line": "--api-key in-words --from https://blobs/x?sv=1&sig=in-query",
			"volume": {"secretName": "kept-name"}
		},
		"status": {"lastSpec": "{\"job\":{\"args\":[\"--secret=in-status\"]}}", "sluice": {"nonces": {"token": "kept-nonce"}}}
	}`)
	var b Blanker
	b.Learn(object)
	blanked := b.Object(object)
	log := b.Text("applied-<1> 987654321 in-variable in-line in-list in-words in-status; password: unseen-1, Bearer unseen-22, kept-name")

	for _, secret := range []string{"applied-<", "u003c", "987654321", "x9", "in-url", "in-variable", "in-pwd", "in-pass", "in-line", "in-list", "in-words", "in-query", "in-status", "unseen"} {
		if strings.Contains(string(blanked)+log, secret) {
			t.Errorf("%s is in\n%s\n%s", secret, blanked, log)
		}
	}
	if !json.Valid(blanked) || strings.Count(string(blanked)+log, "kept-") != 5 {
		t.Errorf("too much is hidden in\n%s\n%s", blanked, log)
	}
}
