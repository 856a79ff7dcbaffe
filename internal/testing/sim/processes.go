package sim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// process is one life of Flink in a container. It knows only what its pod tells it.
type process struct {
	name     string
	pod      *corev1.Pod
	settings map[string]string
	// jobManager is nil in a TaskManager, which instead has those that it registered with.
	jobManager *flink.JobManager
	joined     []*flink.JobManager
	frozen     bool
	// endThawed ends the tasks that ran on when the process thawed.
	endThawed []func()
}

func (p *process) haID() string {
	if !flinkconf.Settings(p.settings).HighAvailability() {
		return ""
	}
	return p.settings["kubernetes.cluster-id"]
}

// settingsOf returns nil while the ConfigMap that holds them is missing.
func (c *cluster) settingsOf(pod *corev1.Pod) map[string]string {
	text := c.settingsFile(pod)
	for _, variable := range pod.Spec.Containers[0].Env {
		if variable.Name == "FLINK_PROPERTIES" {
			text = variable.Value
		}
	}
	if text == "" {
		return nil
	}
	args := pod.Spec.Containers[0].Args
	for i, arg := range args {
		if arg == "-D" {
			text += strings.Replace(args[i+1], "=", ":", 1) + "\n"
		}
	}
	if _, parsed := c.parsed[text]; !parsed {
		c.parsed[text] = map[string]string{}
		for line := range strings.Lines(text) {
			key, value, _ := strings.Cut(line, ":")
			c.parsed[text][key] = strings.TrimSpace(value)
		}
	}
	return c.parsed[text]
}

func (c *cluster) startProcess(ct *container) {
	if c.lacksFiles(ct.pod) {
		c.startContainer(ct)
		return
	}
	p := &process{name: fmt.Sprintf("%s/%s/%d", ct.pod.Name, ct.pod.UID, ct.restarts), pod: ct.pod, settings: c.settingsOf(ct.pod)}
	config := flink.Config{Name: p.name, Settings: p.settings}
	if render.HidesJar(ct.pod) {
		config.Jars = map[string]string{c.secretVariable(ct.pod, model.JarNameVariable) + ".jar": ledger.Class}
	}
	var order []string
	if awaitsOrder(ct.pod) {
		order = c.order(ct)
		config.Application = applicationOf(p, order)
	}
	if awaitsOrder(ct.pod) && order == nil {
		c.after(tick, func() {
			if !ct.ended {
				c.startProcess(ct)
			}
		})
		return
	}
	if ct.role() == jobManagerRole && !c.startJobManager(ct, p, config) {
		return
	}
	ct.process, c.processes[p.name] = p, p
	c.release(ct)
	c.connectTaskManagers()
}

func (c *cluster) startJobManager(ct *container, p *process, config flink.Config) (started bool) {
	var err error
	switch p.jobManager, err = c.flink.StartJobManager(config); {
	case errors.Is(err, flink.ErrNoSuchClass):
		c.exit(ct, 1)
		return false
	case err != nil:
		c.violate("%v", err)
		return false
	case config.Application != nil:
		application := *config.Application
		application.Hold = nil // Its address would differ between two runs of a seed.
		c.tell("cluster", "%s starts with %+v, launcher: %t", p.name, application, config.Application.Hold != nil)
	}
	p.jobManager.SetFaults(c.flinkFaults)
	if id := p.haID(); id != "" {
		_, _ = c.configMaps.create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{ // An earlier leader may have made it.
			Name: id + "-cluster-config-map", Labels: map[string]string{"app": id, "type": "flink-native-kubernetes"},
		}})
	}
	if config.Application != nil || p.native() {
		c.attend(ct, p)
	}
	return true
}

func (c *cluster) endProcess(ct *container, abruptly bool) {
	p := ct.process
	if ct.process = nil; p == nil {
		return
	}
	c.tell("cluster", "%s ends", p.name)
	if p.jobManager != nil {
		p.jobManager.Kill()
	}
	for _, end := range p.endThawed {
		end()
	}
	for _, jm := range p.joined {
		if abruptly {
			jm.CrashTaskManager(p.name)
		} else {
			jm.RemoveTaskManager(p.name)
		}
	}
}

// connectTaskManagers registers each with the JobManagers that its settings lead to.
func (c *cluster) connectTaskManagers() {
	jobManagers := c.running(jobManagerRole)
	for _, ct := range c.running(taskManagerRole) {
		tm := ct.process
		service, _ := c.services.find(strings.TrimSuffix(tm.settings["jobmanager.rpc.address"], "."+namespace))
		if service != nil && !slices.ContainsFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return strings.HasSuffix(port.Name, "rpc") }) {
			service = nil
		}
		for _, candidate := range jobManagers {
			jm := candidate.process
			found := tm.haID() != "" && tm.haID() == jm.haID() || service != nil && !candidate.ending && hasLabels(jm.pod, service.Spec.Selector)
			if found && !tm.frozen && !slices.Contains(tm.joined, jm.jobManager) {
				slots, _ := strconv.Atoi(tm.settings["taskmanager.numberOfTaskSlots"])
				jm.jobManager.AddTaskManager(tm.name, slots)
				tm.joined = append(tm.joined, jm.jobManager)
			}
		}
	}
}

func (c *cluster) eachJobManager(do func(*flink.JobManager)) {
	for _, ct := range c.running(jobManagerRole) {
		do(ct.process.jobManager)
	}
}

// flinkIn returns a client that reaches whatever runs in the pod when a request arrives.
func (c *cluster) flinkIn(pod *corev1.Pod, _ int) *flinkclient.Client {
	ct := cmp.Or(c.containers[pod.UID], &container{}) // One that a step only remembers may be gone.
	return flinkclient.New("http://pod", &http.Client{Transport: &podTransport{c, ct, ct.process}})
}

type podTransport struct {
	*cluster
	container *container
	// observed is the process that ran when the step looked.
	observed *process
}

var errRefused = errors.New("connection refused")

func (t *podTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	var response *http.Response
	var body []byte
	changes := request.Method != http.MethodGet
	if changes && request.Body != nil {
		body, _ = io.ReadAll(request.Body) // It is in memory.
	}
	err := t.call(changes, func() (err error) {
		p := t.container.process
		if p == nil || t.beyondThePromise(p, request, body) {
			return errRefused
		}
		if changes {
			t.actions++
			t.noteDisposal(request, body)
			t.tell("sluice", "%s %s to %s %s", request.Method, request.URL.Path, p.name, jsonOnly(body))
			// A call that arrives late has outlived its caller's context.
			request = request.WithContext(t.bus.context)
			request.Body = io.NopCloser(bytes.NewReader(body))
		}
		response, err = p.jobManager.RoundTrip(request) //nolint:bodyclose // The client closes it.
		return err
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

// jsonOnly leaves an upload out of the timeline, since its framing is random.
func jsonOnly(body []byte) []byte {
	if bytes.HasPrefix(body, []byte("{")) {
		return body
	}
	return nil
}

// beyondThePromise drops the one late call that nothing could make harmless: a second copy of a submission,
// which reaches a JobManager that has restarted in the same pod, without HA, since the first copy ran.
func (t *podTransport) beyondThePromise(p *process, request *http.Request, body []byte) bool {
	repeats := p != t.observed && p.haID() == "" && strings.HasSuffix(request.URL.Path, "/run") &&
		slices.ContainsFunc(t.flink.Runs(), func(run flink.Run) bool { return bytes.Contains(body, []byte(run.JobID)) })
	if repeats {
		t.happen(groupLimit, "a repeated submission would have reached a restarted JobManager")
	}
	return repeats
}

// colour is that of a cluster of Lyft's kind, or of a pair's child.
func (p *process) colour() string {
	_, side, _ := strings.Cut(p.pod.Labels["app"], "-")
	return cmp.Or(p.pod.Labels[render.ColourLabel], side)
}
