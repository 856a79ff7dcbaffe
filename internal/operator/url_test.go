package operator

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"go.uber.org/zap"
)

func TestRedisURLs(t *testing.T) {
	for url, want := range map[string]string{
		"redis://127.0.0.1":                                             "127.0.0.1:6379 as : in 0, TLS false",
		"rediss://me:a%2F%40b@127.0.0.1:7000/2":                         "127.0.0.1:7000 as me:a/@b in 2, TLS true",
		"rediss+sentinel://:a@127.0.0.1:26379?master_name=m&password=b": "FailoverClient as :b in 0, TLS true",
		"redis+cluster://:a@127.0.0.1:7000?addr=127.0.0.1:7001":         "cluster [127.0.0.1:7000 127.0.0.1:7001] as :a",
	} {
		client, err := redisConfig{URL: url}.connect()
		var got string
		switch client := client.(type) {
		case *redis.Client:
			o := client.Options()
			got = fmt.Sprintf("%s as %s:%s in %d, TLS %t", o.Addr, o.Username, o.Password, o.DB, o.TLSConfig != nil)
		case *redis.ClusterClient:
			o := client.Options()
			got = fmt.Sprintf("cluster %v as %s:%s", o.Addrs, o.Username, o.Password)
		default:
			t.Fatalf("%s: %v", url, err)
		}
		if err := client.Close(); got != want || err != nil {
			t.Errorf("%s: got %q, %v, want %q", url, got, err, want)
		}
	}
}

func checkRefusal(t *testing.T, url string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
		t.Errorf("%s: got %v, want an error with %q and without the password", url, err, want)
	}
}

func TestBadRedisURLsAreRefusedWithoutTheirPassword(t *testing.T) {
	for url, want := range map[string]string{
		"localhost:6379":                     "must start with redis://",
		"http://:secret@127.0.0.1":           "must start with redis://",
		"redis+ring://:secret@127.0.0.1":     "neither +sentinel nor +cluster",
		"redis+sentinel://:secret@127.0.0.1": "master_name",
		"redis://:secret@127.0.0.1/first":    "database",
		"redis://:secret%zz@127.0.0.1":       "percent-encoded",
		"redis://:12/secret@127.0.0.1":       "percent-encoded",
		"redis://:12?secret@127.0.0.1":       "percent-encoded",
		"redis://:12#secret@127.0.0.1":       "percent-encoded",
	} {
		_, err := redisConfig{URL: url}.connect()
		checkRefusal(t, url, err, want)
	}
}

func TestBadNATSURLsAreRefusedWithoutTheirPassword(t *testing.T) {
	for _, url := range []string{"nats://me:secret%zz@127.0.0.1", "nats://me:secret,x@127.0.0.1", "nats://127.0.0.1, secret/token@127.0.0.1"} {
		checkRefusal(t, url, NATSConfig{URL: url}.checkURL(), "percent-encoded")
	}
}

func TestBadTLSFilesAreRefused(t *testing.T) {
	missing := t.TempDir() + "/missing"
	for files, want := range map[TLSFiles]string{
		{CA: missing}:                 "reading the CA",
		{Cert: missing}:               "together",
		{Cert: missing, Key: missing}: "reading the certificate",
	} {
		_, err := redisConfig{URL: "rediss://127.0.0.1", TLS: files}.connect()
		checkRefusal(t, "Redis", err, want)
		_, _, err = NATSConfig{URL: "tls://127.0.0.1", TLS: files}.open(nil, zap.NewNop())
		checkRefusal(t, "NATS", err, want)
	}
}
