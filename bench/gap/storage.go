package main

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/sluice-operator/sluice/internal/testing/lab"
)

func (s *site) makeBucket(ctx context.Context) error {
	if err := errors.Join(s.Lab.StartServices(ctx, s.Node), s.Lab.LoadKafkaJobImage(ctx, s.Node, s.row.flink)); err != nil {
		return err
	}
	s3, err := minio.New(lab.S3Address, &minio.Options{Creds: credentials.NewStaticV4(lab.S3AccessKey, lab.S3SecretKey, "")})
	if err != nil {
		return err
	}
	s.s3 = s3
	return s3.MakeBucket(ctx, s.Namespace, minio.MakeBucketOptions{})
}

func (s *site) removeBucket(ctx context.Context) error {
	if s.s3 == nil {
		return nil
	}
	return s.s3.RemoveBucketWithOptions(ctx, s.Namespace, minio.RemoveBucketOptions{ForceDelete: true})
}

func (s *site) bucketSettings() map[string]string {
	return map[string]string{
		"execution.checkpointing.dir":           "s3://" + s.Namespace + "/checkpoints",
		"execution.checkpointing.savepoint-dir": "s3://" + s.Namespace + "/savepoints",
		"s3.endpoint":                           "http://" + lab.S3Address,
		"s3.path.style.access":                  "true",
		"s3.access-key":                         lab.S3AccessKey,
		"s3.secret-key":                         lab.S3SecretKey,
	}
}

// newestState is like newestFile, for wherever the row keeps its state. A bucket that cannot be listed has none yet.
func (s *site) newestState(ctx context.Context, pattern string) (written time.Time) {
	if s.s3 == nil {
		return s.newestFile(pattern)
	}
	prefix, _, _ := strings.Cut(pattern, "*")
	for object := range s.s3.ListObjects(ctx, s.Namespace, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if matches, _ := path.Match(pattern, object.Key); matches && object.LastModified.After(written) {
			written = object.LastModified
		}
	}
	return written
}

// newestFile returns when a file that matches was last written, or zero if there is none.
func (s *site) newestFile(pattern string) (written time.Time) {
	paths, _ := filepath.Glob(s.Path(pattern)) // The patterns are well formed.
	for _, path := range paths {
		if info, gone := os.Stat(path); gone == nil && info.ModTime().After(written) {
			written = info.ModTime()
		}
	}
	return written
}
