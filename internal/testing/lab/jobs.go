package lab

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sluice-operator/sluice/internal/testing/kafkajob"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

// LedgerJar returns the path of the ledger job, compiled for a Flink version. It needs no root.
func (l *Lab) LedgerJar(ctx context.Context, version string) (string, error) {
	return l.jobJar(ctx, version, javaSource{jar: ledger.Jar, class: ledger.Class, text: ledger.Source})
}

// LedgerTablesJar returns the path of the jar with [ledger.TablesClass], compiled for a Flink version. It needs no root.
func (l *Lab) LedgerTablesJar(ctx context.Context, version string) (string, error) {
	return l.jobJar(ctx, version, javaSource{
		jar: "ledger-tables.jar", class: ledger.TablesClass, text: ledger.TablesSource, services: []string{"org.apache.flink.table.factories.Factory"},
	})
}

// KafkaJobJar returns the path of the Kafka job, compiled for a Flink version and bundled with its connector. It needs no root.
func (l *Lab) KafkaJobJar(ctx context.Context, version string) (string, error) {
	libraries, err := l.KafkaConnector(ctx, version)
	if err != nil {
		return "", err
	}
	return l.jobJar(ctx, version, javaSource{jar: kafkajob.Jar, class: kafkajob.Class, text: kafkajob.Source}, libraries...)
}

// KafkaConnector returns the paths of the connector's jar for a Flink version, and of the jars that it needs. It needs no root.
func (l *Lab) KafkaConnector(ctx context.Context, version string) ([]string, error) {
	release, err := releaseOf(version)
	if err != nil {
		return nil, err
	}
	connector, err := l.mavenJars(ctx, "kafka-connector-"+version,
		mavenArtifact{"org.apache.flink", "flink-connector-kafka", release.kafkaConnector, compressionLibraries})
	if err != nil {
		return nil, err
	}
	return filepath.Glob(filepath.Join(connector, "*.jar"))
}

// KafkaSQLConnector returns the path and the Maven coordinates of the bundled connector for [Flink2], which is the jar that scripts usually name.
func (l *Lab) KafkaSQLConnector(ctx context.Context) (jar, coordinates string, err error) {
	a := mavenArtifact{"org.apache.flink", "flink-sql-connector-kafka", "4.0.1-2.0", withoutDependencies}
	folder, err := l.mavenJars(ctx, a.Artifact, a)
	return filepath.Join(folder, a.Artifact+"-"+a.Version+".jar"), a.Group + ":" + a.Artifact + ":" + a.Version, err
}

// javaSource is one file, whose class is the provider of the given services.
type javaSource struct {
	jar, class, text string
	services         []string
}

// jobJar compiles a job of one source file, and packs it together with the classes of its libraries.
func (l *Lab) jobJar(ctx context.Context, version string, source javaSource, libraries ...string) (string, error) {
	jar, class := source.jar, source.class
	home, err := l.FlinkHome(ctx, version)
	if err != nil {
		return "", err
	}
	bin, err := jdk.install(ctx, l)
	if err != nil {
		return "", err
	}
	name := strings.TrimSuffix(jar, ".jar") + "-" + version
	dir, err := l.ensure(ctx, name, append([]string{source.text, home, bin}, libraries...), func(dir string) error {
		file, classes := filepath.Join(dir, class+".java"), filepath.Join(dir, "classes")
		if err := os.WriteFile(file, []byte(source.text), 0o644); err != nil {
			return err
		}
		// The official Flink 1.20 image has Java 11.
		if err := run(ctx, filepath.Join(bin, "javac"), "-nowarn", "-proc:none", "--release", "11",
			"-classpath", strings.Join(append([]string{filepath.Join(home, "lib", "*")}, libraries...), string(os.PathListSeparator)), "-d", classes, file); err != nil {
			return err
		}
		for _, library := range libraries {
			extract := exec.CommandContext(ctx, filepath.Join(bin, "jar"), "--extract", "--file", library)
			extract.Dir = classes
			if err := runCommand(extract); err != nil {
				return err
			}
		}
		for _, service := range source.services {
			folder := filepath.Join(classes, "META-INF", "services")
			if err := errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, service), []byte(class), 0o644)); err != nil {
				return err
			}
		}
		// With a library's module descriptor, jar would take the whole for that module.
		if err := errors.Join(os.RemoveAll(filepath.Join(classes, "module-info.class")), os.RemoveAll(filepath.Join(classes, "META-INF", "versions"))); err != nil {
			return err
		}
		if err := run(ctx, filepath.Join(bin, "jar"), "--create", "--file", filepath.Join(dir, jar), "--main-class", class, "-C", classes, "."); err != nil {
			return err
		}
		return os.RemoveAll(classes)
	})
	return filepath.Join(dir, jar), err
}
