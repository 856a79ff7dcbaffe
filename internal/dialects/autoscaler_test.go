package dialects

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// readAutoscaler takes pairs of a key, without its prefix, and a value.
func readAutoscaler(pairs ...string) (*model.AutoscalerPolicy, Findings) {
	keys := flinkconf.Settings{AutoscalerPrefix + "enabled": "true"}
	for i := 0; i < len(pairs); i += 2 {
		keys[AutoscalerPrefix+pairs[i]] = pairs[i+1]
	}
	var f Findings
	return Autoscaler{Keys: keys, Timing: model.Timing{Poll: 15 * time.Second}}.Read(&f), f
}

func TestTheManualListsEachAutoscalerKeyWithItsDefault(t *testing.T) {
	page, err := os.ReadFile("../../docs/autoscaler.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## Keys\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var listed, want []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?) \\| (.*?) ?\\|").FindAllStringSubmatch(section, -1) {
		listed = append(listed, row[1]+" = "+row[2])
	}
	for _, key := range newAutoscalerKeys().table() {
		want = append(want, "`"+strings.Join(append([]string{key.name}, key.older...), "`, formerly `")+"` = "+key.fallback)
	}
	if diff := cmp.Diff(want, listed); diff != "" {
		t.Errorf("keys (-code +manual):\n%s", diff)
	}
}

func TestABadValueIsRefusedByItsKey(t *testing.T) {
	bad := [][]string{
		{"enabled", "yes please"}, {"utilization.target", "0"}, {"utilization.target", "NaN"}, {"utilization.min", "0.8"}, {"utilization.max", "0.6"},
		{"scale-up.max-factor", "Inf"}, {"metrics.window", "5 s"}, {"vertex.min-parallelism", "201"}, {"vertex.max-parallelism", "0"},
		{"excluded.periods", "10:00:00-9:00:00"}, {"quota.cpu", "0"},
	}
	for _, key := range newAutoscalerKeys().table() {
		bad = append(bad, []string{key.name, "-1 nonsense"})
	}
	for _, pair := range bad {
		if _, f := readAutoscaler(pair...); len(f.Problems) != 1 || !strings.Contains(f.Problems[0].Field, AutoscalerPrefix+pair[0]) {
			t.Errorf("%q has the problems %v", pair, f.Problems)
		}
	}
}

func TestTheUtilizationBand(t *testing.T) {
	for _, c := range []struct {
		keys []string
		want model.UtilizationBand
	}{
		{nil, model.UtilizationBand{Min: 0.6, Target: 0.75, Max: 0.9}},
		{[]string{"target.utilization", "0.5", "target.utilization.boundary", "0.25"}, model.UtilizationBand{Min: 0.25, Target: 0.5, Max: 0.75}},
		{[]string{"utilization.target", "0.5", "target.utilization", "0.9", "utilization.max", "1"}, model.UtilizationBand{Min: 0.4, Target: 0.5, Max: 1}},
		{[]string{"utilization.min", "0.3", "utilization.max", "0.7"}, model.UtilizationBand{Min: 0.3, Target: 0.7, Max: 0.7}},
	} {
		if policy, f := readAutoscaler(c.keys...); len(f.Problems) > 0 || policy.Utilization != c.want {
			t.Errorf("%q gives %+v and %v", c.keys, policy.Utilization, f.Problems)
		}
	}
}

func TestWhichAutoscalerKeyWins(t *testing.T) {
	const key = "vertex.max-parallelism"
	a := Autoscaler{
		Keys:      flinkconf.Settings{AutoscalerPrefix + key: "1", longerPrefix + key: "2"},
		Inherited: flinkconf.Settings{AutoscalerPrefix + key: "3", longerPrefix + "enabled": "true"},
	}
	for i, winner := range []string{AutoscalerPrefix + key, longerPrefix + key, ""} {
		if got := a.Read(&Findings{}).MaxParallelism; int(got) != i+1 {
			t.Errorf("got %d, want %d", got, i+1)
		}
		delete(a.Keys, winner)
	}
}

func TestExcludedPeriods(t *testing.T) {
	policy, f := readAutoscaler("excluded.periods", "9:30:00-10:50:00 && * * * ? * MON-FRI; * * 14-16 * * ?")
	if len(f.Problems) > 0 {
		t.Fatal(f.Problems)
	}
	for text, want := range map[string]bool{"2026-01-02 09:30:00": true, "2026-01-02 10:50:01": false, "2026-01-03 10:00:00": false, "2026-01-03 16:59:59": true, "2026-01-03 17:00:00": false} {
		at, _ := time.Parse(time.DateTime, text)
		if got := policy.ExcludedPeriods[0].Includes(at) || policy.ExcludedPeriods[1].Includes(at); got != want {
			t.Errorf("%s is excluded: %t", text, got)
		}
	}
}
