package kube

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

type resources struct{ client rest.Interface }

func (r resources) Get(ctx context.Context, kind Kind, namespace, name string) (*Resource, error) {
	return send(ctx, address(r.client.Get(), kind, namespace, name))
}

func (r resources) SetStatus(ctx context.Context, kind Kind, seen *Resource, status json.RawMessage) (*Resource, error) {
	body, err := json.Marshal(Resource{TypeMeta: seen.TypeMeta, ObjectMeta: seen.ObjectMeta, Status: status})
	if err != nil {
		return nil, err
	}
	return send(ctx, address(r.client.Put(), kind, seen.Namespace, seen.Name).SubResource("status").
		Param("fieldManager", FieldManager).SetHeader("Content-Type", "application/json").Body(body))
}

func (r resources) SetFinalizers(ctx context.Context, kind Kind, seen *Resource, finalizers []string) error {
	changed := *seen
	changed.Finalizers = finalizers
	patch, err := conditionalPatch(seen, &changed)
	if err != nil {
		return err
	}
	_, err = send(ctx, address(r.client.Patch(types.MergePatchType), kind, seen.Namespace, seen.Name).
		Param("fieldManager", FieldManager).Body(patch))
	return err
}

func address(request *rest.Request, kind Kind, namespace, name string) *rest.Request {
	return request.AbsPath("apis", kind.Group, kind.Version).Namespace(namespace).Resource(kind.Plural).Name(name).
		SetHeader("Accept", "application/json")
}

func send(ctx context.Context, request *rest.Request) (*Resource, error) {
	result := request.Do(ctx)
	// Unlike the error of Raw, this one carries the server's own message.
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw()
	var resource Resource
	if err := json.Unmarshal(body, &resource); err != nil {
		return nil, fmt.Errorf("reading the API server's reply: %w", err)
	}
	return &resource, nil
}
