package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/model"
)

const (
	// legacyFile is not YAML: each line is a key and a value, up to any '#'.
	legacyFile = "flink-conf.yaml"
	// yamlFile is what Flink reads too from 1.19 on.
	yamlFile = "config.yaml"
	// TaskManagerTemplate is the file in which a native JobManager looks for the pod of its TaskManagers.
	TaskManagerTemplate = "taskmanager-pod-template.yaml"
)

// plainKey matches a key that is the same text in YAML without quotes.
var plainKey = regexp.MustCompile(`^[a-z][\w-]*(\.[\w-]+)+$`)

// ConfigMaps returns those that the cluster's pods mount.
func (c Cluster) ConfigMaps() []*corev1.ConfigMap {
	var all []*corev1.ConfigMap
	v := c.ownVault()
	add := func(wanted *model.ConfigMap, name, text string) {
		config := &corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: c.meta(wanted.Name, RoleConfig, wanted.Labels, nil),
			Data:       labels.Merge(wanted.Files, labels.Set{name: text}),
		}
		v.markConcealed(&config.ObjectMeta)
		all = append(all, config)
	}
	if pod := c.settingsPod(v, c.Layout.JobManager.Pod); c.Layout.Config != nil {
		add(c.Layout.Config, path.Base(pod.SettingsFile), settingsFile(v.blanked(pod)))
	}
	if c.Layout.PodTemplate != nil {
		template := c.nativeTaskManager(v)
		pod := corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: template.ObjectMeta, Spec: template.Spec}
		text, _ := json.MarshalIndent(pod, "", " ") // A pod always encodes.
		add(c.Layout.PodTemplate, TaskManagerTemplate, string(text))
	}
	return all
}

func settingsFile(pod model.Pod) string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(pod.Settings)) {
		value := pod.Settings[key]
		if path.Base(pod.SettingsFile) == legacyFile {
			// Flink's scripts read Java's options from the file alone, so what can be there has to be.
			value = strings.NewReplacer("\r", " ", "\n", " ").Replace(strings.TrimSpace(value))
			text.WriteString(key + ": " + value + "\n")
			continue
		}
		text.WriteString(yamlText(key) + ": " + yamlText(value) + "\n")
	}
	return text.String()
}

// unprintable matches what JSON may hold unescaped, and YAML may not.
var unprintable = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

// yamlText quotes all but the plainest words. JSON's escapes are YAML's too.
func yamlText(text string) string {
	if plainKey.MatchString(text) {
		return text
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return unprintable.ReplaceAllStringFunc(strings.TrimSuffix(quoted.String(), "\n"), func(character string) string {
		return fmt.Sprintf(`\u%04x`, []rune(character)[0])
	})
}

// fileOverrides returns the arguments that restore what the file cannot carry.
func fileOverrides(pod model.Pod) []string {
	if path.Base(pod.SettingsFile) != legacyFile {
		return nil
	}
	var args []string
	for _, key := range slices.Sorted(maps.Keys(pod.Settings)) {
		if value := strings.TrimSpace(pod.Settings[key]); cutByLegacyFile(value) {
			args = append(args, "-D", literal(key+"="+value))
		}
	}
	return args
}

func cutByLegacyFile(value string) bool {
	return strings.ContainsAny(strings.TrimSpace(value), "#\r\n")
}

func annotationFile(name, annotation string) []corev1.DownwardAPIVolumeFile {
	return []corev1.DownwardAPIVolumeFile{{Path: name, FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + annotation + "']"}}}
}
