package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/minio/minio-go/v7"
	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/bench/internal/testbed"
	"github.com/sluice-operator/sluice/flinkclient"
)

// site is where a row runs. Its pods see the folder as /data.
type site struct {
	*testbed.Site
	options
	row row
	// s3 is set for a row whose state is in a bucket. The bucket is named after the namespace.
	s3 *minio.Client
}

func (b *bench) newSite(ctx context.Context, r row) (*site, error) {
	logs := b.logs
	if logs != "" {
		logs = filepath.Join(logs, r.name)
	}
	own, err := b.NewSite(ctx, logs)
	return &site{Site: own, options: b.options, row: r}, err
}

// provideTables puts the jar that the SQL job names into the folder.
func (s *site) provideTables(ctx context.Context) error {
	jar, err := s.Lab.LedgerTablesJar(ctx, s.row.flink)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(jar)
	if err != nil {
		return err
	}
	return os.WriteFile(s.Path(tablesJar), content, 0o644)
}

func (s *site) vacate(ctx context.Context) error {
	return errors.Join(s.Vacate(ctx), s.removeBucket(ctx))
}

func (s *site) manifest(version int) ([]byte, error) {
	settings := maps.Clone(s.settings)
	if s.row.onS3 {
		maps.Copy(settings, s.bucketSettings())
	}
	return s.row.manifest(version, s.Folder, settings)
}

// jobs lists those of every JobManager that answers, by their ids.
func (s *site) jobs(ctx context.Context, pods []corev1.Pod) map[string]flinkclient.Job {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	all := map[string]flinkclient.Job{}
	for _, pod := range pods {
		listed, _ := s.FlinkAt(pod).Jobs(ctx) // A TaskManager refuses the call.
		for _, job := range listed {
			all[job.ID] = job
		}
	}
	return all
}
