package flinkcluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

const claim = `volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
	volumeMounts: [{name: data, mountPath: /data}]`

const everything = `image: {pullPolicy: IfNotPresent, pullSecrets: [{name: pull}]}, serviceAccountName: shop,
	envVars: [{name: A, value: b}], envFrom: [{secretRef: {name: env}}], flinkProperties: {a.b: "c # d"}, logConfig: {log4j-console.properties: own},
	hadoopConfig: {configMapName: hadoop}, gcpConfig: {serviceAccount: {secretName: gcp, keyFile: key.json, mountPath: /gcp}},
	batchScheduler: {name: volcano, queue: q, priorityClassName: high}, podDisruptionBudget: {maxUnavailable: 1},
	jobManager: {accessScope: VPC, ServiceLabels: {a: b}, ServiceAnnotations: {c: d}, ports: {ui: 8082}, podLabels: {team: a}, podAnnotations: {e: f},
		ingress: {hostFormat: "{{ $clusterName }}.example.com", useTls: true, tlsSecretName: tls, annotations: {g: h}},
		initContainers: [{name: init, image: init}], sidecars: [{name: side, image: side}], readinessProbe: {httpGet: {port: ui}}, ` + claim + `},
	taskManager: {replicas: 2, deploymentType: Deployment, horizontalPodAutoscaler: {maxReplicas: 9}, extraPorts: [{name: prom, containerPort: 9249}],
		nodeSelector: {pool: a}, tolerations: [{key: spot}], affinity: {podAntiAffinity: {}}, hostAliases: [{ip: 192.0.2.1, hostnames: [db]}],
		securityContext: {fsGroup: 9999}, sidecars: [{name: side, image: side, resources: {limits: {cpu: 1}}}], ` + claim + `},
	job: {className: shop.Main, args: [--a, b], fromSavepoint: "s3://a", allowNonRestoredState: true, podLabels: {team: b},
		volumes: [{name: jar, emptyDir: {}}], volumeMounts: [{name: jar, mountPath: /jar}], initContainers: [{name: fetch, image: fetch}]}`

func TestChildren(t *testing.T) {
	for name, patches := range map[string][]string{
		"detached":       {everything},
		"overlap":        {overlap, withHA, fetched},
		"application-ha": {application, withHA, `flinkVersion: "2.1", job: {args: [--a, b]}`},
		"google-session": {google, session, `image: {name: "flink:1.9.3"}, hadoopConfig: {configMapName: hadoop},
			jobManager: {ingress: {}, resources: {limits: {memory: 1Gi}}, initContainers: [{name: init, image: init}], ` + claim + `}`},
	} {
		spec := valid(t, patches...)
		golden(t, "testdata/children-"+name+".yaml", render.FirstDeploy(manifest(t, patches...), &spec)...)
	}
	golden(t, "testdata/search-pod.yaml", layoutOf(t, everything).SearchPod.Template)
}

func TestScopes(t *testing.T) {
	for patch, want := range map[string]string{
		``:                                          "ClusterIP false map[]",
		`jobManager: {accessScope: Headless}`:       "ClusterIP true map[]",
		`jobManager: {accessScope: NodePort}`:       "NodePort false map[]",
		`jobManager: {accessScope: External}`:       "LoadBalancer false map[]",
		`jobManager: {accessScope: VPC}, ` + google: "LoadBalancer false map[cloud.google.com/load-balancer-type:Internal]",
	} {
		route := layoutOf(t, patch).StableService
		equal(t, patch, want, fmt.Sprint(route.Type, " ", route.Headless, route.Annotations))
	}
}

func TestF28Arguments(t *testing.T) {
	const args, run = `job: {args: ["-p", "a 'b' #c", "$(A)", ""]}`, "/opt/flink/bin/flink run --jobmanager shop-jobmanager:8081 "
	for _, row := range []struct {
		base, patch, options string
		before               []string
	}{
		{"", ``, run + "--parallelism 3 --detached", []string{"shop.jar"}},
		{"", `job: {mode: Blocking, className: a$$B, classPath: ["file:///a", "file:///b"]}`,
			run + "--class a$$$$B --parallelism 3 -C file:///a -C file:///b", []string{"shop.jar"}},
		{"", `flinkVersion: "1.9", job: {noLoggingToStdout: true}`, run + "--parallelism 3 --sysoutLogging --detached", []string{"shop.jar"}},
		{"", `job: {jarFile: "gs://a/b.jar"}`, run + "--parallelism 3 --detached", []string{"gs://a/b.jar"}},
		{google, `job: {jarFile: "gs://a/b.jar"}`, run + "--parallelism 1 --detached", []string{"/opt/flink/job/b.jar"}},
		{"", `job: {pyFile: a.py}`, run + "--parallelism 3 --detached --python a.py --jarfile shop.jar", []string{"--", "--"}},
		{"", `flinkVersion: "1.17", job: {jarFile: null, pyModule: a, pyFiles: b.zip}`, run + "--parallelism 3 --detached --pyFiles b.zip --pyModule a", []string{"--", "--"}},
		{application, ``, "/opt/flink/bin/standalone-job.sh start-foreground --job-classname shop.Main", []string{"--"}},
		{application, `job: {className: null}`, "/opt/flink/bin/standalone-job.sh start-foreground", []string{"--"}},
	} {
		layout := layoutOf(t, row.base, row.patch, args)
		pod := layout.Submitter.Pod
		if row.base == application {
			pod = layout.JobManager.Pod
		}
		equal(t, row.patch, row.options, strings.Join(pod.Template.Spec.Containers[0].Args, " "))
		equal(t, row.patch, append(row.before, "-p", "a 'b' #c", "$(A)", ""), pod.Arguments)
	}
}

func TestWhatSelectsWhichPod(t *testing.T) {
	spec := valid(t, everything, `jobManager: {podLabels: {app: shop, cluster: other, component: taskmanager}}`)
	layout := spec.Layout(firstCluster)
	selected := func(selector map[string]string) (all []bool) {
		for _, pod := range []model.Pod{layout.JobManager.Pod, layout.TaskManagers.Pod, layout.Submitter.Pod, layout.SearchPod} {
			all = append(all, labels.SelectorFromSet(selector).Matches(labels.Set(pod.Template.Labels)))
		}
		return all
	}
	equal(t, "the JobManager's Service", []bool{true, false, false, false}, selected(layout.StableService.Selector))
	equal(t, "the TaskManagers' Service", []bool{false, true, false, false}, selected(layout.Service.Selector))
	equal(t, "the cluster's labels", []bool{true, true, true, true}, selected(spec.ChildLabels))
}

func TestTheUsersOwnMountsAndVariablesWin(t *testing.T) {
	pod := layoutOf(t, `hadoopConfig: {configMapName: hadoop}, envVars: [{name: HADOOP_CONF_DIR, value: /own}],
		taskManager: {volumes: [{name: own, emptyDir: {}}], volumeMounts: [{name: own, mountPath: /etc/hadoop/conf/}]}`).TaskManagers.Pod
	flink := pod.Template.Spec.Containers[0]
	equal(t, "variables", []corev1.EnvVar{{Name: "HADOOP_CONF_DIR", Value: "/own"}}, flink.Env)
	equal(t, "Hadoop's mount", false, slices.ContainsFunc(flink.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == "hadoop-config-volume" }))
}

func TestALayoutLeavesTheNextAlone(t *testing.T) {
	spec := valid(t, everything)
	first := string(encode(t, spec.Layout(firstCluster)))
	spec.Layout(firstCluster).Preflight()
	equal(t, "the second layout", first, string(encode(t, spec.Layout(firstCluster))))
}

func TestJ10TheSubmitterIsToldTheClaimMode(t *testing.T) {
	for version, flag := range map[string]string{"1.19": "--restoreMode", "1.20": "--claimMode"} {
		args := layoutOf(t, `flinkVersion: "`+version+`", flinkProperties: {execution.savepoint-restore-mode: CLAIM}`).Submitter.Pod.Template.Spec.Containers[0].Args
		equal(t, version, []string{flag, "CLAIM"}, args[len(args)-2:])
	}
}
