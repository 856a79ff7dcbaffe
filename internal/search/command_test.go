package search

import (
	"bytes"
	"encoding/base64"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestUsersTextTravelsOnlyAsArguments(t *testing.T) {
	const text = `it's "$(odd)"`
	args, _ := Command(Request{JobID: "job", Folder: text}, []string{"-D", "key=" + text})
	want := []string{"bash", "-c", script, "sluice-search", "job", text, "-D", "key=" + text}
	if diff := cmp.Diff(want, args); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTheProgramIsOneJava8Class(t *testing.T) {
	_, env := Command(Request{}, nil)
	sent, err := base64.StdEncoding.DecodeString(env[classVariable])
	if err != nil {
		t.Fatal(err)
	}
	if java8 := []byte{0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 52}; !bytes.HasPrefix(sent, java8) {
		t.Errorf("the class does not start with % x", java8)
	}
	if bytes.Contains(sent, []byte("StateSearch$")) {
		t.Error("the class refers to a nested class, which the pod would not have")
	}
}
