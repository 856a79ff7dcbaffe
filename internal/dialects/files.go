package dialects

import _ "embed" // for the log files

// ConfigFolder is where Flink's image keeps its settings and log files. A ConfigMap that is mounted there hides them all.
const ConfigFolder = "/opt/flink/conf"

// The files by which a JobManager or TaskManager logs.
const (
	Log4jFile   = "log4j-console.properties"
	LogbackFile = "logback-console.xml"
)

var (
	//go:embed logging/log4j-console.properties
	defaultLog4j string
	//go:embed logging/logback-console.xml
	defaultLogback string
)

// LogFiles returns those that stand in for the image's.
func LogFiles() map[string]string {
	return map[string]string{Log4jFile: defaultLog4j, LogbackFile: defaultLogback}
}

// SettingsFile returns the path of the one that a release reads.
func (r Release) SettingsFile() string {
	if r.Before(Flink2_0) {
		return ConfigFolder + "/flink-conf.yaml"
	}
	return ConfigFolder + "/config.yaml"
}
