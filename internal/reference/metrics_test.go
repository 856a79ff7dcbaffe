package reference

import (
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const monitoringPage, alertsFile = "docs/monitoring.md", "deploy/monitoring/alerts.yaml"

func metrics(t *testing.T) (names []string) {
	each(t, func(_ string, field *ast.KeyValueExpr) {
		if fmt.Sprint(field.Key) == "Name" && strings.HasPrefix(text(field.Value), "sluice_") {
			names = append(names, text(field.Value))
		}
	})
	each(t, func(file string, call *ast.CallExpr) {
		if strings.HasPrefix(file, "internal/operator/") && fmt.Sprint(call.Fun) == "describe" {
			names = append(names, "sluice_application_"+text(call.Args[0]))
		}
	})
	slices.Sort(names)
	return names
}

// matches returns what the pattern's group finds in a file, sorted.
func matches(t *testing.T, file, pattern string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(read(t, file), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("nothing in %s matches %s", file, pattern)
	}
	slices.Sort(found)
	return found
}

func TestEveryMetricIsDescribed(t *testing.T) {
	if diff := cmp.Diff(metrics(t), matches(t, monitoringPage, "(?m)^\\| `(sluice_\\w+)`")); diff != "" {
		t.Errorf("metrics (-code +%s):\n%s", monitoringPage, diff)
	}
}

func TestEveryAlertIsDescribed(t *testing.T) {
	if diff := cmp.Diff(matches(t, alertsFile, `alert: (\w+)`), matches(t, monitoringPage, "(?m)^\\| `((?:Sluice|Flink)\\w+)`")); diff != "" {
		t.Errorf("alerts (-%s +%s):\n%s", alertsFile, monitoringPage, diff)
	}
}

func TestAlertsNameOnlyMetricsThatExist(t *testing.T) {
	known := metrics(t)
	for _, name := range matches(t, alertsFile, `\b(sluice_\w+)`) {
		if !slices.Contains(known, name) {
			t.Errorf("%s names %s, which is not among %v", alertsFile, name, known)
		}
	}
}
