package redact

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestValuesOfASecretAreShownAsTheirKeys(t *testing.T) {
	values := Values{}
	values.AddSecret(map[string][]byte{
		"PIN": []byte("open sesame\r\n"), "PREFIX": []byte("open"), "TLS": []byte("true"), "PORT": []byte("443"), "USER": []byte("flink"), "BUCKET": []byte("state"),
		"jaas.conf": []byte("KafkaClient {\n  PlainLoginModule required\n  password=\"one1\";\n};\n"),
		"key.json":  []byte(`{"type":"account","client_secret":"two2"}`),
		"URL":       []byte("postgres://me:three3@db/shop"),
		"store.jks": {0xfe, 0xed, 0xfe, 0xed},
	})
	for text, want := range map[string]string{
		"open sesame, or open": "${PIN}, or ${PREFIX}",
		"true on 443":          "true on 443",
		"an account of the type one1, two2, three3":  "an account of the type ${jaas.conf}, ${key.json}, ${URL}",
		"no driver for postgres://me:three3@db/shop": "no driver for ${URL}",
		"org.apache.flink.Denied: flink":             "org.apache.flink.Denied: ${USER}",
		model.StateNotMapped + " in s3://state/a":    model.StateNotMapped + " in s3://${BUCKET}/a",
	} {
		if got := values.Hide(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAWithheldCauseKeepsTheTypeOfItsException(t *testing.T) {
	for cause, want := range map[string]string{
		"org.shop.Door$LockedException: hunter2 is no KeyError: 7": "org.shop.Door$LockedException: ******",
		`File "job.py", line 3, in <module>: KeyError: 'hunter2'`:  `File "job.py", line 3, in <module>: KeyError: ******`,
		"java.io.FileNotFoundException: hunter2 (No such file)":    "java.io.FileNotFoundException: No such file ******",
		"hunter2 caused a KeyError: 7":                             "******",
	} {
		if got := Withhold(cause); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
