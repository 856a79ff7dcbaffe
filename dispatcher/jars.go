package dispatcher

import (
	"context"
	"io"
	"strings"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/model"
)

// Jars fetches those of guests. See [artifact.Policy].
type Jars interface {
	Open(ctx context.Context, url string, headers map[string]string) (io.ReadCloser, error)
}

// jarPrefix starts the name of every jar that this resource uploads.
func (s *step) jarPrefix() string { return "sluice-" + model.Digest(16, s.spec.Intent.UID) + "-" }

func (s *step) jarName(revision string) string { return s.jarPrefix() + revision + ".jar" }

// stage returns the id of the revision's jar on the JobManager. One that is not there passes through without being held.
func (s *step) stage(ctx context.Context, flink *flinkclient.Client, revision string, program model.Program) (string, error) {
	jars, err := flink.Jars(ctx)
	if err != nil {
		return "", err
	}
	for _, jar := range jars {
		if jar.Name == s.jarName(revision) {
			return jar.ID, nil
		}
	}
	for _, jar := range jars {
		if strings.HasPrefix(jar.Name, s.jarPrefix()) {
			_ = flink.DeleteJar(ctx, jar.ID) // Its revision was overtaken. It costs only space.
		}
	}

	content := io.NopCloser(artifact.EmptyJar())
	if program.Jar != "" {
		if content, err = s.Jars.Open(ctx, program.Jar, program.Headers); err != nil {
			return "", err
		}
	}
	defer content.Close()
	return flink.UploadJar(ctx, s.jarName(revision), content)
}
