package search

import (
	"bytes"
	"encoding/base64"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestUsersTextTravelsOnlyAsArguments(t *testing.T) {
	const text = `it's "$(odd)"`
	args, _ := Request{JobID: "job", Folder: text}.Command([]string{"-D", "key=" + text})
	want := []string{"bash", "-c", script, "sluice-search", "job", text, "-D", "key=" + text}
	if diff := cmp.Diff(want, args); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEachProgramIsOneJava8Class(t *testing.T) {
	_, prune := Prune{}.Command(nil)
	_, preflight := Preflight{}.Command(nil)
	for name, value := range map[string]string{
		"StateSearch": prune["SLUICE_SEARCH_CLASS"], prune["SLUICE_MAIN"]: prune["SLUICE_MAIN_CLASS"], preflight["SLUICE_MAIN"]: preflight["SLUICE_MAIN_CLASS"],
	} {
		sent, err := base64.StdEncoding.DecodeString(value)
		if err != nil {
			t.Fatal(err)
		}
		if java8 := []byte{0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 52}; !bytes.HasPrefix(sent, java8) {
			t.Errorf("%s does not start with % x", name, java8)
		}
		if bytes.Contains(sent, []byte("StateSearch$")) || bytes.Contains(sent, []byte(name+"$")) {
			t.Errorf("%s refers to a nested class, which the pod would not have", name)
		}
	}
}
