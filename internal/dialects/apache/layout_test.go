package apache

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/launcher"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

func flinkOf(pod model.Pod) corev1.Container { return pod.Template.Spec.Containers[0] }

func TestChildren(t *testing.T) {
	const shortLogs = `logConfiguration: {log4j-console.properties: a, logback-console.xml: b}`
	const program = `job: {entryClass: shop.Main, args: [--colour, "#fff"]}`
	for name, patches := range map[string][]string{
		"native-application": {program, richPod, `ingress: {template: "{{NAME}}.example.com/{{namespace}}", className: nginx}`},
		"overlap":            {overlap, ha, program},
		"native-session":     {session, `flinkVersion: v2_1`},
		"standalone-application": {standalone, ha, program, `jobManager: {replicas: 2}`, flinkKeys(`
			containerized: {master.env.A: a, taskmanager.env.B: b}, rest.port: 80, rest.bind-port: 8080,
			kubernetes: {secrets: "cert:/cert", env.secretKeyRef: "env:KEY,secret:s,key:k", container.image.pull-secrets: [one, two],
				hadoop.conf.config-map.name: hadoop, rest-service: {exposed.type: NodePort, annotations: "a:'b:c'"},
				jobmanager: {labels: "team:a", annotations: {note: b}, service-account: leader},
				taskmanager: {node-selector: "pool:a", tolerations: "key:spot,operator:Exists,tolerationSeconds:60;key:gpu"}}`)},
		"standalone-session": {standalone, session, `flinkVersion: v1_16`},
	} {
		r := manifest(t, DeploymentKind, append(patches, shortLogs)...)
		spec := translate(r)
		equal(t, "findings", nil, slices.Concat(spec.Problems, spec.Warnings))
		var text strings.Builder
		for _, object := range render.FirstDeploy(r, &spec) {
			text.WriteString("---\n" + asYAML(t, object))
		}
		golden(t, "testdata/"+name+".yaml", strings.ReplaceAll(text.String(), launcher.EncodedClass(), "(the class)"))
	}
}

func TestMergeRules(t *testing.T) {
	const templates = `podTemplate: {spec: {hostPID: true, priorityClassName: low, containers: [
			{name: flink-main-container, env: [{name: A, value: a}, {name: B, value: b}]}]}},
		taskManager: {podTemplate: {spec: {hostPID: false, containers: [{name: flink-main-container, env: [{name: B, value: c}]}]}}}`
	byPosition, byName := layout(t, templates), layout(t, templates, operator(`pod-template.merge-arrays-by-name: true`))
	equalYAML(t, "by position", `[{name: B, value: c}, {name: B, value: b}]`, flinkOf(byPosition.TaskManagers.Pod).Env)
	equalYAML(t, "by name", `[{name: A, value: a}, {name: B, value: c}]`, flinkOf(byName.TaskManagers.Pod).Env)
	if pod := byName.TaskManagers.Pod.Template.Spec; pod.HostPID || pod.PriorityClassName != "low" || !byName.JobManager.Pod.Template.Spec.HostPID {
		t.Errorf("got %+v", pod)
	}

	for _, row := range [][3]string{
		{`[{"name":"a","x":1}]`, `[{"name":"b"},{"name":"a","y":2}]`, `[{"name":"a","x":1,"y":2},{"name":"b"}]`},
		{`[{"name":"a","x":1}]`, `[{"name":"a","x":2},{"name":"a","x":3}]`, `[{"name":"a","x":2},{"name":"a","x":3}]`},
		{`[{"key":"a","x":1}]`, `[{"key":"b"}]`, `[{"key":"b","x":1}]`},
		{`{"a":["x","y"],"b":1}`, `{"a":["z"],"b":null}`, `{"a":["z","y"],"b":1}`},
	} {
		equal(t, row[1]+" over "+row[0], row[2], string(merger{byName: true}.merge([]byte(row[0]), []byte(row[1]))))
	}
}

func TestF27Resources(t *testing.T) {
	const twoGi = `{requests: {cpu: "1", memory: 2Gi}, limits: {cpu: "1", memory: 2Gi}}`
	const byKeys = `taskManager: {resource: null}, `
	for _, row := range []struct{ fields, resources, settings string }{
		{`taskManager: {resource: {memory: 2048m}}`, twoGi, "2048m 1 1 1"},
		{`taskManager: {resource: {memory: 2Gi}}`, twoGi, "2048m 1 1 1"},
		{`taskManager: {resources: {requests: {memory: 2G}}}`, twoGi, "2048m 1 1 1"},
		{`taskManager: {resources: {limits: {memory: 2147483648}}}`, twoGi, "2048m 1 1 1"},
		{byKeys + flinkKeys(`taskmanager.memory.process.size: 2 gb`), twoGi, "2048m 1 1 1"},
		{`taskManager: {resource: {cpu: 9}, resources: {requests: {memory: 2000m, cpu: 500m}, limits: {memory: 3000m, cpu: 2, a.io/gpu: 1}}}`,
			`{requests: {cpu: 500m, memory: 2000Mi}, limits: {cpu: "2", memory: 3000Mi, a.io/gpu: "1"}}`, "2000m 0.5 4 1.5"},
		{`taskManager: {resource: {ephemeralStorage: 1Gi}}, ` + flinkKeys(`taskmanager.numberOfTaskSlots: 3, kubernetes.taskmanager.memory.limit-factor: 2`),
			`{requests: {cpu: "3", memory: 2Gi, ephemeral-storage: 1Gi}, limits: {cpu: "3", memory: 4Gi, ephemeral-storage: 1Gi}}`, "2048m 3 1 2"},
		// Flink's own defaults: 1280m for Flink make a process of 1728m.
		{byKeys + flinkKeys(`taskmanager.memory.flink.size: 1280m, kubernetes.taskmanager.cpu: 2`),
			`{requests: {cpu: "2", memory: 1728Mi}, limits: {cpu: "2", memory: 1728Mi}}`, " 2 1 1"},
		{byKeys + flinkKeys(`taskmanager.memory: {task.heap.size: 384m, managed.size: 512m}`),
			`{requests: {cpu: "1", memory: 1728Mi}, limits: {cpu: "1", memory: 1728Mi}}`, " 1 1 1"},
	} {
		pod := layout(t, standalone, row.fields).TaskManagers.Pod
		equalYAML(t, row.fields, row.resources, flinkOf(pod).Resources)
		equal(t, row.fields, row.settings, strings.Join([]string{
			pod.Settings["taskmanager.memory.process.size"], pod.Settings["kubernetes.taskmanager.cpu.amount"],
			pod.Settings["kubernetes.taskmanager.cpu.limit-factor"], pod.Settings["kubernetes.taskmanager.memory.limit-factor"],
		}, " "))
	}
}

func TestF28ArgumentsArriveUnchanged(t *testing.T) {
	const key, job = "$internal.application.program-args", `job: {args: [-a, "", " b;c ", "it's \"#\"", "<\n\x7f>"]}`
	equal(t, "standalone", []string{"--", "-a", "", " b;c ", `it's "#"`, "<\n\x7f>"}, layout(t, job, standalone).JobManager.Pod.Arguments)
	equal(t, "native 1.20", "-a;'';' b;c ';'it''s \"#\"';'<\n\x7f>'", layout(t, job).JobManager.Pod.Settings[key])
	equal(t, "native 2.0", `["-a",""," b;c ","it's \"#\"","<\n\u007f>"]`, layout(t, job, `flinkVersion: v2_0`).JobManager.Pod.Settings[key])
}

func TestF29TheJobSeesNoOptionOfFlinks(t *testing.T) {
	const address = " -D jobmanager.rpc.address=$(_POD_IP_ADDRESS)"
	for want, patches := range map[string][]string{
		"kubernetes-jobmanager.sh kubernetes-application": {ha, `job: {args: [a]}`},
		"kubernetes-jobmanager.sh kubernetes-session":     {session},
		"jobmanager":           {standalone, session},
		"jobmanager" + address: {standalone, session, ha},
		"standalone-job":       {standalone},
		"standalone-job --job-classname a.B$$$$C" + address + " -- --x": {standalone, ha, `job: {entryClass: a.B$$C, args: [--x]}`},
		"standalone-job --jars s3://b/a.jar":                            {standalone, `job: {jarURI: "s3://b/a.jar"}`},
	} {
		pod := layout(t, patches...).JobManager.Pod
		equal(t, "arguments", want, strings.Join(slices.Concat(flinkOf(pod).Args, pod.Arguments), " "))
	}
}

func TestAStandaloneJobManagerFindsItsJar(t *testing.T) {
	const mounted = `podTemplate: {spec: {volumes: [{name: own}], containers: [{name: flink-main-container, volumeMounts: [{name: own, mountPath: /opt/flink/usrlib}]}]}}`
	for fields, want := range map[string][2]string{
		``:      {"file:///opt/shop.jar", "user-lib-dir"},
		mounted: {"file:///opt/shop.jar", "own"},
		flinkKeys(`pipeline.classpaths: "file:///a.jar"`):     {"file:///a.jar;file:///opt/shop.jar", "user-lib-dir"},
		`job: {jarURI: "local:///opt/flink/usrlib/shop.jar"}`: {},
		`job: {jarURI: "https://example.com/shop.jar"}`:       {},
		`job: {jarURI: null}`:                                 {},
	} {
		pod := layout(t, standalone, fields).JobManager.Pod
		got, flink := [2]string{pod.Settings[flinkconf.ClassPathKey]}, flinkOf(pod)
		if i := dialects.MountIndex(flink.VolumeMounts, dialects.UserLibFolder); i >= 0 {
			got[1] = flink.VolumeMounts[i].Name
		}
		equal(t, fields, want, got)
	}
}

func TestTheStartupProbeFollowsTLS(t *testing.T) {
	for _, row := range []struct {
		keys, handler string
		tls           bool
	}{
		{`security.ssl: {enabled: true, rest.enabled: false}`, `httpGet: {path: /config, port: rest}`, false},
		{`security.ssl.enabled: true`, `httpGet: {path: /config, port: rest, scheme: HTTPS}`, true},
		{`security.ssl.rest: {enabled: true, authentication-enabled: true}`, `tcpSocket: {port: rest}`, true},
	} {
		got := layout(t, flinkKeys(row.keys))
		equal(t, row.keys, row.tls, got.RESTOverTLS)
		equalYAML(t, row.keys, row.handler, flinkOf(got.JobManager.Pod).StartupProbe.ProbeHandler)
	}
}

func TestTheSearchPodIsNoPartOfTheCluster(t *testing.T) {
	got := layout(t, `podTemplate: {metadata: {labels: {team: a, app: b}}, spec: {
		initContainers: [{name: fetch, image: a, volumeMounts: [{name: flink-config-volume, mountPath: /conf}]}],
		containers: [{name: proxy, image: a}, {name: flink-main-container, ports: [{containerPort: 1}],
			livenessProbe: {tcpSocket: {port: 1}}, lifecycle: {preStop: {sleep: {seconds: 1}}}}]}}`)
	equalYAML(t, "the search pod", `{metadata: {labels: {team: a, app: shop, type: flink-native-kubernetes}},
		spec: {serviceAccountName: flink, initContainers: [{name: fetch, image: a, resources: {}}],
		containers: [{name: flink-main-container, image: "shop:1", imagePullPolicy: IfNotPresent, command: [/docker-entrypoint.sh],
			resources: {requests: {cpu: "1", memory: 1Gi}, limits: {cpu: "1", memory: 1Gi}}}, {name: proxy, image: a, resources: {}}]}}`, got.SearchPod.Template)
	equal(t, "its settings", got.JobManager.Pod.Settings, got.SearchPod.Settings)
	if kin := valid(t, DeploymentKind).ChildLabels; !labels.SelectorFromSet(kin).Matches(labels.Set(got.JobManager.Labels)) {
		t.Errorf("%v does not select the JobManager", kin)
	}
}

func TestIngressTemplates(t *testing.T) {
	for template, want := range map[string][3]string{
		"{{name}}.{{Namespace}}.example.com": {"shop.prod.example.com", "", "blue-{{name}}.{{Namespace}}.example.com"},
		"https://Example.com:443/{{name}}":   {"example.com", "/shop", "https://blue-Example.com:443/{{name}}"},
		"/{{namespace}}/{{name}}(/|$)(.*)":   {"", "/prod/shop(/|$)(.*)", "/blue-{{namespace}}/{{name}}(/|$)(.*)"},
	} {
		got := valid(t, DeploymentKind, `ingress: {template: "`+template+`"}`).Ingress("")
		equal(t, template, want, [3]string{got.Host, got.Path, colouredTemplate(template, model.Blue)})
	}
	equal(t, "without one", nil, valid(t, DeploymentKind).Ingress(""))
}
