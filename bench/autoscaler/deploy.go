package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/bench/internal/testbed"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

//go:embed manifest.tmpl
var manifestText string

var manifestTemplate = template.Must(template.New("").Parse(manifestText))

// deploy starts the row's operator, and gives it the job.
func (o options) deploy(ctx context.Context, site *testbed.Site, r row) (*unstructured.Unstructured, error) {
	// At these low rates, Flink's and Kafka's buffers would otherwise hide minutes of lag. In a real job they hold seconds.
	args := []string{
		"--brokers", lab.KafkaAddress, "--input", site.Namespace + "-in", "--output", site.Namespace + "-out",
		"--cost-micros", fmt.Sprint(cost.Microseconds()), "--pad-bytes", "10000", "--fetch-bytes", "256",
	}
	if r.sinkRate > 0 {
		args = append(args, "--sink-rate", strconv.Itoa(r.sinkRate))
	}
	var text bytes.Buffer
	err := manifestTemplate.Execute(&text, struct {
		Image, Flink, Folder string
		Slots, Parallelism   int
		Settings             map[string]string
		Args                 []string
	}{
		lab.KafkaJobImage(o.flink), "v" + strings.ReplaceAll(flinkconf.ParseVersion(o.flink).String(), ".", "_"), site.Folder,
		slotsEach, parallelism, r.scaler.settings(), args,
	})
	var job unstructured.Unstructured
	if err == nil {
		err = yaml.Unmarshal(text.Bytes(), &job)
	}
	if err == nil {
		err = site.AdmitJobManager(ctx)
	}
	if err != nil {
		return nil, err
	}
	// This runs once the operator is gone, which would otherwise have to remove its finalizer.
	site.CleanUps = append(site.CleanUps, func(ctx context.Context) error {
		_, err := site.API(&job).Patch(ctx, job.GetName(), types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})
		return err
	})
	if r.scaler.isApache() {
		err = site.StartApache(ctx, o.apache)
	} else {
		err = site.StartSluice(ctx)
	}
	if err != nil {
		return nil, err
	}
	return site.API(&job).Create(ctx, &job, metav1.CreateOptions{})
}
