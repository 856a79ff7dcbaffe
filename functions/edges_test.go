package functions

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the diagram in docs/architecture.md")

func TestTheDiagramIsCurrent(t *testing.T) {
	const file, opening, closing = "../docs/architecture.md", "```mermaid\n", "```\n"
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	head, rest, _ := strings.Cut(string(page), opening)
	_, tail, _ := strings.Cut(rest, closing)

	var diagram strings.Builder
	diagram.WriteString("flowchart TD\n")
	for _, row := range edges {
		fmt.Fprintf(&diagram, "    %s --> %s\n", row.from, strings.ReplaceAll(strings.Trim(fmt.Sprint(row.to), "[]"), " ", " & "))
	}
	switch want := head + opening + diagram.String() + closing + tail; {
	case *update:
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	case want != string(page):
		t.Errorf("%s is out of date: run `make generate`", file)
	}
}

func TestEveryPhaseIsOnTheMap(t *testing.T) {
	for _, edge := range Edges() {
		if phases[edge.From] == nil || phases[edge.To] == nil {
			t.Errorf("%v names a phase without a function", edge)
		}
	}
	// Deleting leads nowhere.
	if len(edges) != len(phases)-1 {
		t.Errorf("%d phases have edges, of %d", len(edges), len(phases))
	}
}
