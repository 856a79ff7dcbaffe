//go:build integration

package integration

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/sluice-operator/sluice/internal/cli"
)

// Values for the chart. Between them they turn on all that it has, but the ServiceMonitor.
const (
	claimedValues = "persistence.enabled=true,prune.schedule=@daily,events.enabled=true,imagePullSecrets[0].name=pull,nodeSelector.disk=ssd," +
		"podLabels.team=a,podAnnotations.a=b,serviceAccount.annotations.a=b,tolerations[0].operator=Exists," +
		"extraArgs={--workers=2},extraEnv[0].name=SLUICE_LOG_LEVEL,extraEnv[0].value=debug"
	bundledValues = "shape=bundled,persistence.enabled=true,namespaces={default},otherOperatorNamespaces={default},bundled.producers={default}," +
		"events.enabled=true,events.tlsSecret=tls,events.service.type=NodePort"
	externalValues = "shape=external,external.nats.urlSecret.name=nats,external.redis.urlSecret.name=redis"
	securedValues  = externalValues + ",replicas=3,selector=team in (a),external.nats.replicas=3,external.nats.credsSecret=creds," +
		"external.nats.caSecret=ca,external.nats.certSecret=tls,external.redis.caSecret=ca,external.redis.certSecret=tls," +
		"flink.caSecret=ca,flink.certSecret=tls,sink.url=https://sink.invalid,sink.caSecret=ca,sink.tokenSecret=token,runAsUser=null"
	relayValues = "shape=bundled,bundled.existingSecret=mine,bundled.networkPolicy.functions[0].podSelector.matchLabels.a=b," +
		"relay.enabled=true,relay.keySecret.name=key,relay.caSecret=ca,relay.functions={settled=http://a.invalid,rollout=http://b.invalid}"
)

var shapes = []string{claimedValues, bundledValues, securedValues, relayValues, "shape=embedded"}

func (s *scene) template(values string, flags ...string) (string, error) {
	return shared.run(s.Context(), "", "helm", append([]string{"template", "sluice", chart, "--namespace", "sluice", "--set", values}, flags...)...)
}

// rendered reads the objects that one of the chart's files makes.
func rendered[Object any](s *scene, file, values string) (objects []Object) {
	s.Helper()
	text, err := s.template(values, "--show-only", "templates/"+file)
	s.must(err)
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		var object Object
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		s.must(err)
		objects = append(objects, object)
	}
}

func TestChartPassesFlagsThatSluiceHas(t *testing.T) {
	t.Parallel()
	s := &scene{T: t}
	for _, values := range shapes {
		objects := rendered[appsv1.Deployment](s, "operator.yaml", values)
		container := objects[slices.IndexFunc(objects, func(o appsv1.Deployment) bool { return o.Kind == "Deployment" })].Spec.Template.Spec.Containers[0]
		command, args, err := cli.Command().Find(container.Args)
		s.must(err)
		for _, variable := range container.Env {
			if name, isFlag := strings.CutPrefix(variable.Name, "SLUICE_"); isFlag {
				args = append(args, "--"+strings.ToLower(strings.ReplaceAll(name, "_", "-"))+"=text")
			}
		}
		s.check(values, command.ParseFlags(args))
	}
}

func TestJ20ChartHandsTheDefaultsToSluice(t *testing.T) {
	t.Parallel()
	s := &scene{T: t}
	const inline = `defaultConfiguration.config\.yaml=parallelism.default: 2`
	made := rendered[corev1.ConfigMap](s, "defaults.yaml", inline)[0]
	s.check("the ConfigMap", differs(made.Data, map[string]string{"config.yaml": "parallelism.default: 2"}))

	for values, want := range map[string][]string{inline: {made.Name}, "defaultConfiguration.existingConfigMap=mine": {"mine"}, "shape=embedded": nil} {
		objects := rendered[appsv1.Deployment](s, "operator.yaml", values)
		pod := objects[slices.IndexFunc(objects, func(o appsv1.Deployment) bool { return o.Kind == "Deployment" })].Spec.Template.Spec
		var read []string
		for _, arg := range pod.Containers[0].Args {
			if folder, found := strings.CutPrefix(arg, "--defaults="); found {
				read = append(read, configMapAt(pod, folder))
			}
		}
		s.check("the ConfigMap that --defaults leads to with "+values, differs(read, want))
	}
}

func configMapAt(pod corev1.PodSpec, folder string) string {
	for _, mount := range pod.Containers[0].VolumeMounts {
		for _, volume := range pod.Volumes {
			if mount.MountPath == folder && mount.Name == volume.Name && volume.ConfigMap != nil {
				return volume.ConfigMap.Name
			}
		}
	}
	return ""
}

func TestChartPrunesEachNamespaceOfItsScope(t *testing.T) {
	t.Parallel()
	s := &scene{T: t}
	for values, want := range map[string]int{"selector=team in (a)": 1, "namespaces={a,b}": 2} {
		containers := rendered[batchv1.CronJob](s, "prune.yaml", "prune.schedule=@daily,"+values)[0].Spec.JobTemplate.Spec.Template.Spec.Containers
		s.check(values, differs(len(containers), want))
		for _, container := range containers {
			command, args, err := cli.Command().Find(container.Args)
			s.must(err)
			s.check(values, errors.Join(command.ParseFlags(args), command.PreRunE(command, nil)))
		}
	}
}

func TestChartGrantsNoMoreThanIsUsed(t *testing.T) {
	t.Parallel()
	s := &scene{T: t}
	// A right is VERB RESOURCE NAMESPACE, with * for all namespaces.
	for values, want := range map[string]map[string]bool{
		"shape=embedded": {
			"patch flinkclusters *": true, "create flinkclusters *": false, "create tokenreviews *": false,
			"get pods/proxy *": false, "get pods/log *": true, "get secrets *": true, "list secrets *": false, "delete secrets *": false, "update leases sluice": true, "update leases *": false,
		},
		"events.enabled=true":   {"create flinkclusters *": true, "create tokenreviews *": true, "create subjectaccessreviews *": true},
		"readSecrets=false":     {"get secrets *": false, "create secrets *": true},
		"webhook.enabled=false": {"update validatingwebhookconfigurations *": false},
		"shape=bundled":         {"create flinkapplications *": false},
		externalValues:          {"create flinkapplications *": true, "create tokenreviews *": false},
		"shape=bundled,namespaces={a,b},bundled.producers={a}": {
			"create flinksessionjobs a": true, "create pods b": true, "create pods *": false, "create pods sluice": false,
		},
		"apiGroups={flink.k8s.io}": {
			"watch flinkapplications *": true, "watch flinkdeployments *": false, "watch flinkclusters *": false, "create podgroups *": false,
		},
	} {
		roles := rendered[rbacv1.Role](s, "rbac.yaml", values)
		for right, wanted := range want {
			words := strings.Fields(right)
			granted := slices.ContainsFunc(roles, func(role rbacv1.Role) bool {
				return (role.Kind == "ClusterRole" || role.Namespace == words[2]) && slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
					return slices.Contains(rule.Verbs, words[0]) && slices.Contains(rule.Resources, words[1])
				})
			})
			s.check(right+" with "+values, differs(granted, wanted))
		}
	}
}

func TestChartRefusesBadValues(t *testing.T) {
	t.Parallel()
	s := &scene{T: t}
	for values, want := range map[string]string{
		"shape=cluster":                                       "/shape",
		"namespace=a":                                         "'namespace' not allowed",
		"namespaces={A}":                                      "/namespaces/0",
		"apiGroups={apache}":                                  "/apiGroups/0",
		"persistence.size=1Gi":                                "/persistence/size",
		"replicas=2":                                          "replicas above 1 need",
		"shape=external":                                      "needs external.nats.urlSecret.name",
		"external.redis.caSecret=ca":                          "external.redis needs shape=external",
		"bundled.producers={a}":                               "need shape=bundled",
		"events.tlsSecret=tls":                                "needs events.enabled",
		"sink.caSecret=ca":                                    "need sink.url",
		"relay.enabled=true":                                  "the relay needs the shape",
		"relay.keySecret.name=key":                            "need relay.enabled",
		externalValues + ",relay.enabled=true":                "needs relay.functions",
		externalValues + "," + claimedValues:                  "persistence does not go with",
		bundledValues + ",namespaces={other}":                 "names default, which is not among namespaces",
		bundledValues + ",events.tlsSecret=":                  "reached from outside needs events.tlsSecret",
		relayValues + ",bundled.networkPolicy.functions=null": "could not reach NATS and Redis",
	} {
		_, err := s.template(values)
		_, said, _ := strings.Cut(fmt.Sprint(err), "\n")
		s.check(values, lacks(said, want))
	}
}

func TestServiceMonitorFindsTheMetrics(t *testing.T) {
	t.Parallel()
	s := &scene{T: t}
	type named struct{ Name string }
	objects := rendered[struct {
		Metadata struct{ Labels map[string]string }
		Spec     struct {
			Selector  struct{ MatchLabels map[string]string }
			Ports     []named
			Endpoints []struct{ Port string }
		}
	}](s, "metrics.yaml", "metrics.serviceMonitor.enabled=true,metrics.serviceMonitor.labels.release=watcher")
	service, monitor := objects[0], objects[1]
	s.check("the selector", differs(monitor.Spec.Selector.MatchLabels, service.Metadata.Labels))
	s.check("the port", differs(monitor.Spec.Endpoints[0].Port, service.Spec.Ports[0].Name))
	s.check("the label", differs(monitor.Metadata.Labels["release"], "watcher"))
}
