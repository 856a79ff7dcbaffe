package dialects

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/runner"
)

const (
	mavenCentral = "https://repo.maven.apache.org/maven2"
	maxJars      = 100
)

var (
	// coordinates are GROUP:ARTIFACT:VERSION, and perhaps a classifier.
	coordinates = regexp.MustCompile(`^(\w[\w.-]*):(\w[\w.-]*):(\w[\w.+-]*)(?::(\w[\w.-]*))?$`)
	checksum    = regexp.MustCompile(`^sha256=([[:xdigit:]]{64})$`)
)

func (r ScriptReader) readJars(f *Findings, s *Script) {
	entries := strings.FieldsFunc(r.Keys[JarsKey], func(c rune) bool { return unicode.IsSpace(c) || c == ',' || c == ';' })
	if len(entries) > maxJars {
		f.Refuse(r.path(JarsKey), "may list at most %d jars", maxJars)
		return
	}
	repository, downloads := cmp.Or(r.Keys.First(MavenRepositoryKey), r.InheritedRepository, mavenCentral), false
	for i, entry := range entries {
		jar, err := r.readJar(entry, repository)
		if err != nil {
			f.Refuse(r.path(JarsKey), "entry %d %v", i+1, err)
			continue
		}
		s.job.Jars, s.digested = append(s.job.Jars, jar), append(s.digested, entry)
		if s.secrets = append(s.secrets, RequestSecrets(jar.URL, nil)...); coordinates.MatchString(jar.Name) {
			s.digested = append(s.digested, r.Keys.First(MavenRepositoryKey))
		}
		downloads = downloads || !strings.HasPrefix(jar.URL, "local:")
	}
	if downloads && r.Settings != nil && flinkconf.CheckpointFolder.In(r.Settings) == "" && flinkconf.SavepointFolder.In(r.Settings) == "" {
		f.Warn(r.path(JarsKey), "is downloaded at each start of the job, a recovery or a rollback too, as there is no folder for checkpoints in which to keep the jars")
	}
}

// readJar's error continues a sentence, and does not quote the entry, which may hold a password.
func (r ScriptReader) readJar(entry, repository string) (runner.Jar, error) {
	location, fragment, hasChecksum := strings.Cut(entry, "#")
	jar := runner.Jar{Name: withoutCredentials(location), URL: location}
	if sum := checksum.FindStringSubmatch(fragment); sum != nil {
		jar.SHA256 = strings.ToLower(sum[1])
	} else if hasChecksum {
		return jar, errors.New("must have its checksum as #sha256= and 64 hexadecimal digits")
	}

	if parts := coordinates.FindStringSubmatch(location); parts != nil {
		group, artifact, version, classifier := parts[1], parts[2], parts[3], parts[4]
		if strings.HasSuffix(version, "-SNAPSHOT") {
			return jar, errors.New("is a snapshot, whose file has no fixed name: give its URL")
		}
		file := strings.TrimSuffix(artifact+"-"+version+"-"+classifier, "-") + ".jar"
		jar.Name, jar.URL = location, strings.TrimSuffix(repository, "/")+"/"+path.Join(strings.ReplaceAll(group, ".", "/"), artifact, version, file)
		if err := r.Jars.Check(jar.URL); err != nil {
			return jar, errors.New("is in a repository whose URL " + err.Error())
		}
		return jar, nil
	}
	switch parsed, err := url.Parse(location); {
	case err != nil || !strings.Contains(location, "://") || strings.ContainsAny(location, "\"<>\\^`{|}"):
		return jar, errors.New("must be Maven coordinates, as GROUP:ARTIFACT:VERSION, or a URL")
	case parsed.Scheme == "local" && parsed.Host == "":
		return jar, nil
	case parsed.Scheme == "local", parsed.Scheme == "file":
		return jar, errors.New("must begin with local:/// to name a jar in the pod")
	default:
		return jar, r.Jars.Check(location)
	}
}

func withoutCredentials(location string) string {
	parsed, err := url.Parse(location)
	if err != nil {
		return "of an invalid URL"
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}
