package dialects

import (
	"strconv"
	"strings"

	"github.com/sluice-operator/sluice/internal/flinkconf"
)

// SetBySluice is the warning about a setting that follows from other fields.
const SetBySluice = "is ignored, as Sluice sets it"

// MaxSettingsBytes leaves room for Sluice's own settings in an environment variable, which Linux limits to 128 KiB.
const MaxSettingsBytes = 120 << 10

// CheckSettingsSize refuses settings, which stand at the given field, that might not reach a pod.
func CheckSettingsSize(f *Findings, field string, s flinkconf.Settings) {
	size := 0
	for key, value := range s {
		if inlineKeys[key] == "" {
			size += len(key) + len(": \n") + len(value)
		}
	}
	if size > MaxSettingsBytes {
		f.Refuse(field, "is larger than %d KiB, which is the most that Sluice can pass to a pod", MaxSettingsBytes>>10)
	}
}

// CheckHAFolder refuses settings that turn high availability on and give it no storage.
func CheckHAFolder(f *Findings, field string, s flinkconf.Settings) {
	if s.HighAvailability() && s.HAFolder() == "" {
		f.Refuse(field+Step(flinkconf.HAFolderKey), "is required with high availability")
	}
}

// NumberSetting returns a setting that must be a whole number from 1 to most. It returns the fallback if the setting is unset or refused.
func NumberSetting(f *Findings, field string, s flinkconf.Settings, key string, fallback, most int32) int32 {
	text := s.First(key)
	if text == "" {
		return fallback
	}
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil || number < 1 || number > int64(most) {
		f.Refuse(field+Step(key), "must be a whole number from 1 to %d", most)
		return fallback
	}
	return int32(number)
}

// CheckJobFolders warns of checkpoints that are written without a folder for each job.
func CheckJobFolders(f *Findings, field string, s flinkconf.Settings) {
	for _, key := range []string{"execution.checkpointing.create-subdir", "state.checkpoints.create-subdir"} {
		if strings.EqualFold(s.First(key), "false") {
			f.Warn(field+Step(key), "hides which job a checkpoint belongs to, so a job that is lost with its JobManager stalls until `sluice restore` names its state")
		}
	}
}
