package effects

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Jars fetches the jars of session jobs. See [artifact.Policy].
type Jars interface {
	Open(ctx context.Context, url string, headers map[string]string) (io.ReadCloser, error)
}

// uploadJar returns the id of the revision's jar on the JobManager.
// If the jar is not there yet, it is streamed from its source without being stored.
func (p *Performer) uploadJar(ctx context.Context, flink *flinkclient.Client, revision string, program model.Program) (string, error) {
	jars, err := flink.Jars(ctx)
	if err != nil {
		return "", err
	}
	for _, jar := range jars {
		if jar.Name == p.JarName(revision) {
			return jar.ID, nil
		}
	}
	for _, jar := range jars {
		if strings.HasPrefix(jar.Name, p.JarPrefix()) {
			_ = flink.DeleteJar(ctx, jar.ID) // The jar is of an earlier revision. If it stays, it costs only disk space.
		}
	}

	content := io.NopCloser(artifact.EmptyJar())
	if program.Runner != nil {
		content = io.NopCloser(bytes.NewReader(program.Runner()))
	} else if program.Jar != "" {
		if content, err = p.Jars.Open(ctx, program.Jar, program.Headers); err != nil {
			return "", err
		}
	}
	defer content.Close()
	return flink.UploadJar(ctx, p.JarName(revision), content)
}

// jarOn returns the name under which the JobManagers of a cluster have the job's jar.
func (p *Performer) jarOn(c model.Cluster, program model.Program) string {
	if slices.ContainsFunc(p.Children.JobManagers(c), func(process children.Process) bool { return render.HidesJar(process.Pod) }) {
		return render.JarName(p.KeyOf(c))
	}
	return program.Jar
}
