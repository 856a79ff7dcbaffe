package artifact

import (
	"errors"
	"strings"
	"testing"
)

// wantError also checks that nothing called secret is given away, and that only
// an ErrRefused is one.
func wantError(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) || errors.Is(err, ErrRefused) != errors.Is(kind, ErrRefused) {
		t.Fatalf("got %v, want %v", err, kind)
	}
	if err != nil && strings.Contains(err.Error(), "secret") {
		t.Errorf("%q gives a secret away", err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not mention %q", err, word)
		}
	}
}

func TestValidate(t *testing.T) {
	for name, c := range map[string]struct {
		policy Policy
		valid  bool
	}{
		"the default":    {DefaultPolicy(), true},
		"both schemes":   {lenient, true},
		"no downloads":   {Policy{MaxBytes: 1}, true},
		"another scheme": {Policy{Schemes: []string{"https", "file"}, MaxBytes: 1}, false},
		"no size":        {Policy{Schemes: []string{"https"}}, false},
	} {
		if err := c.policy.Validate(); (err == nil) != c.valid {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		name, urls string
		policy     Policy
		words      string // empty if the URLs pass
	}{
		{"public", "https://jars.example/a.jar HTTPS://u:secret@jars.example:8443/a?secret https://203.0.113.7/a https://1.0xample/a", DefaultPolicy(), ""},
		{"http", "http://u:secret@jars.example/a?secret", DefaultPolicy(), "--jar-schemes"},
		{"other schemes", "file:///a.jar s3://b/a.jar a.jar secret:x@jars.example", Policy{Schemes: []string{"file", "s3"}}, "http or https"},
		{"no host", "https:///a.jar https://:443/a https:secret https://./a", lenient, "no host"},
		{"malformed", "https://u:secret@[a/?secret https://u:secret/", lenient, "not a valid URL"},
		{"private", "https://10.0.0.1/a?secret https://[::1]:8443/a https://[fe80::1%25eth0]/a https://127.0.0.1./a", DefaultPolicy(), "--jar-private-hosts"},
		{"localhost", "https://localhost/a https://LocalHost.:1/a https://a.localhost/a", DefaultPolicy(), "--jar-private-hosts"},
		{"disguised", "https://127.1/a https://2130706433/a https://0x7F000001/a https://0177.0.0.1/a", DefaultPolicy(), "usual form"},
		{"widened", "http://localhost/a https://10.0.0.1/a", lenient, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			for rawURL := range strings.FieldsSeq(c.urls) {
				if err := c.policy.Check(rawURL); c.words == "" {
					wantError(t, err, nil)
				} else {
					wantError(t, err, ErrRefused, c.words)
				}
			}
		})
	}
}
