//go:build integration

package integration

import (
	"fmt"
	"os"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/sluice-operator/sluice/internal/model"
)

// grant is one right, as in "get pods/log" or "list controllerrevisions.apps".
type grant string

func (g grant) parts() (verb string, resource schema.GroupResource) {
	verb, name, _ := strings.Cut(string(g), " ")
	return verb, schema.ParseGroupResource(name)
}

// as returns the flag for a user who has these rights in the scene's namespace, and no others.
func (s *scene) as(grants ...grant) string {
	s.Helper()
	ctx, named := s.Context(), metav1.ObjectMeta{Name: "user-" + model.Digest(8, fmt.Sprint(slices.Sorted(slices.Values(grants))))}
	file := shared.Path(s.namespace + "-" + named.Name)
	if _, err := os.Stat(file); err == nil {
		return " --kubeconfig=" + file
	}

	// A right that no command uses shows when the role is in force, even if it has no other.
	role := &rbacv1.Role{ObjectMeta: named}
	for _, g := range slices.Concat(grants, []grant{"get limitranges"}) {
		verb, resource := g.parts()
		role.Rules = append(role.Rules, rbacv1.PolicyRule{Verbs: []string{verb}, APIGroups: []string{resource.Group}, Resources: []string{resource.Resource}})
	}
	accounts, rbac := shared.client.CoreV1().ServiceAccounts(s.namespace), shared.client.RbacV1()
	_, err := accounts.Create(ctx, &corev1.ServiceAccount{ObjectMeta: named}, metav1.CreateOptions{})
	s.must(err)
	_, err = rbac.Roles(s.namespace).Create(ctx, role, metav1.CreateOptions{})
	s.must(err)
	_, err = rbac.RoleBindings(s.namespace).Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: named.Name},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: s.namespace, Name: named.Name}},
	}, metav1.CreateOptions{})
	s.must(err)
	token, err := accounts.CreateToken(ctx, named.Name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	s.must(err)
	s.awaitRightOf(s.namespace+":"+named.Name, authorizationv1.ResourceAttributes{Namespace: s.namespace, Verb: "get", Resource: "limitranges"})
	s.must(shared.WriteKubeconfig(file, token.Status.Token))
	return " --kubeconfig=" + file
}
