package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/internal/kube"
)

// checkScripts gives each manifest its script, if the files have that ConfigMap too.
func (c *checker) checkScripts() {
	c.valid = slices.DeleteFunc(c.valid, func(m located) bool {
		source := m.Spec.ScriptSource
		i := slices.IndexFunc(c.configMaps, func(config corev1.ConfigMap) bool {
			return config.Name == source.ConfigMap && cmp.Or(config.Namespace, c.Namespace) == m.Resource.Namespace
		})
		if source.ConfigMap == "" || i < 0 {
			return false
		}
		m.Resource.Script = resource.ScriptIn(&c.configMaps[i], source.Key)
		known := m.Spec.Warnings
		m.Spec = c.Dialects.For(m.Resource.Kind).Translate(m.Resource)
		for _, warning := range m.Spec.Warnings {
			if !slices.Contains(known, warning) {
				c.warn(m.place, warning.String())
			}
		}
		for _, problem := range m.Spec.Problems {
			c.refuse(m.place, errors.New(problem.String()))
		}
		return len(m.Spec.Problems) > 0
	})
}

// withScript returns a resource with the script that it names in place of that name, as a stored revision has it.
func (a *clusterClient) withScript(ctx context.Context, r *kube.Resource) (_ *kube.Resource, err error) {
	source := a.translate(r).ScriptSource
	if source.ConfigMap == "" {
		return r, nil
	}
	if r.Script, err = a.reader.ReadScript(ctx, r.Namespace, source); err != nil {
		return nil, err
	}
	if inlined := a.translate(r).Inlined; inlined != nil {
		return r.WithSpec(inlined()), nil
	}
	return r, nil
}

// changedLines cuts two texts of several lines, given as JSON, down to the lines in which they differ. It leaves other values alone.
func changedLines(old, now string) (place, oldLines, newLines string) {
	var before, after string
	if json.Unmarshal([]byte(old), &before) != nil || json.Unmarshal([]byte(now), &after) != nil || !strings.Contains(before+after, "\n") || before == after {
		return "", old, now
	}
	// A file that another editor has saved would differ in every line.
	plain := strings.NewReplacer("\r\n", "\n", "\ufeff", "").Replace
	if plain(before) != plain(after) {
		before, after = plain(before), plain(after)
	}
	a, b, first := strings.Split(before, "\n"), strings.Split(after, "\n"), 1
	for ; len(a) > 0 && len(b) > 0 && a[0] == b[0]; first++ {
		a, b = a[1:], b[1:]
	}
	if onlyOld, onlyNew := linesNotIn(b, a), linesNotIn(a, b); len(onlyOld)+len(onlyNew) > 0 {
		a, b = onlyOld, onlyNew
	}
	return fmt.Sprintf(", from line %d", first), fmt.Sprintf("%q", strings.Join(a, "\n")), fmt.Sprintf("%q", strings.Join(b, "\n"))
}

func linesNotIn(others, lines []string) []string {
	common := sets.New(others...)
	return slices.DeleteFunc(slices.Clone(lines), common.Has)
}
