package sim

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// object is a pointer to a Kubernetes object.
type object[T any] interface {
	*T
	metav1.Object
}

// table holds the objects of one kind, in the order of their names. A stored object is never changed, only replaced.
type table[T any, P object[T]] struct {
	*cluster
	kind  string
	items []P
	// lingers keeps a deleted object until its controller lets it go.
	lingers bool
	// forbids picks the objects that Sluice may not write, as an admission policy would.
	forbids func(P) bool
	// changed is told of each object that is created, replaced or removed.
	changed func(P)
	// listed counts the lists that Sluice has asked for.
	listed int
}

func (t *table[T, P]) find(name string) (P, int) {
	i, found := slices.BinarySearchFunc(t.items, name, func(item P, name string) int { return strings.Compare(item.GetName(), name) })
	if !found {
		return nil, i
	}
	return t.items[i], i
}

func (t *table[T, P]) create(wanted P) (P, error) {
	taken, i := t.find(wanted.GetName())
	if taken != nil {
		return nil, apierrors.NewAlreadyExists(schema.GroupResource{Resource: t.kind}, wanted.GetName())
	}
	item := P(new(*wanted))
	item.SetResourceVersion(t.nextVersion())
	item.SetUID(types.UID("u" + item.GetResourceVersion()))
	item.SetCreationTimestamp(metav1.NewTime(t.now))
	t.items = slices.Insert(t.items, i, item)
	t.changed(item)
	return item, nil
}

// edit replaces the object of that name by a changed copy, and returns it.
func (t *table[T, P]) edit(name string, change func(P)) P {
	old, i := t.find(name)
	if old == nil {
		return nil
	}
	item := P(new(*old))
	change(item)
	item.SetResourceVersion(t.nextVersion())
	t.items[i] = item
	t.changed(item)
	return item
}

func (t *table[T, P]) remove(name string) {
	if item, i := t.find(name); item != nil {
		t.items = slices.Delete(t.items, i, i+1)
		t.changed(item)
	}
}

// delete begins a deletion, which is all it takes unless the kind lingers.
func (t *table[T, P]) delete(item P) {
	if !t.lingers {
		t.remove(item.GetName())
	} else if item.GetDeletionTimestamp() == nil {
		t.edit(item.GetName(), func(item P) { item.SetDeletionTimestamp(&metav1.Time{Time: t.now}) })
	}
}

// dropAny removes one object at once, as `kubectl delete` does.
func (t *table[T, P]) dropAny() bool {
	if len(t.items) > 0 {
		t.remove(pick(t.world, t.items).GetName())
		return true
	}
	return false
}

// stillAs fails as the API server does when a write's precondition does not hold.
func (t *table[T, P]) stillAs(seen P) error {
	switch item, _ := t.find(seen.GetName()); {
	case item == nil:
		return t.notFound(seen.GetName())
	case item.GetResourceVersion() != seen.GetResourceVersion():
		return apierrors.NewConflict(schema.GroupResource{Resource: t.kind}, seen.GetName(), errors.New("the object has been modified"))
	default:
		return nil
	}
}

func (t *table[T, P]) notFound(name string) error {
	return apierrors.NewNotFound(schema.GroupResource{Resource: t.kind}, name)
}

// write is a call by which Sluice changes something other than a status.
func (t *table[T, P]) write(verb string, object P, change func() error) error {
	return t.call(true, func() error {
		if t.forbids != nil && t.forbids(object) {
			return apierrors.NewForbidden(schema.GroupResource{Resource: t.kind}, object.GetName(), errors.New("a policy denies it"))
		}
		err := change()
		if t.actions++; err == nil {
			t.tell("sluice", "%ss %s %s", verb, t.kind, object.GetName())
		}
		return err
	})
}

// The methods below implement kube.Objects.

func (t *table[T, P]) Get(_ context.Context, _, name string) (item P, err error) {
	err = t.call(false, func() error {
		if item, _ = t.find(name); item == nil {
			return t.notFound(name)
		}
		return nil
	})
	return item, err
}

func (t *table[T, P]) List(_ context.Context, _ string, labelled labels.Set) (items []P, err error) {
	t.listed++
	err = t.call(false, func() error {
		for _, item := range t.items {
			if hasLabels(item, labelled) {
				items = append(items, item)
			}
		}
		return nil
	})
	return items, err
}

func (t *table[T, P]) Create(_ context.Context, wanted P) (item P, err error) {
	err = t.write("create", wanted, func() (err error) {
		item, err = t.create(wanted)
		return err
	})
	return item, err
}

func (t *table[T, P]) Update(_ context.Context, seen, changed P) error {
	return t.write("update", seen, func() error {
		err := t.stillAs(seen)
		if err == nil {
			t.edit(seen.GetName(), func(item P) { *item = *changed })
		}
		return err
	})
}

func (t *table[T, P]) Delete(_ context.Context, seen P) error {
	return t.write("delete", seen, func() error {
		err := t.stillAs(seen)
		if err == nil {
			t.delete(seen)
		}
		return err
	})
}

func hasLabels(item metav1.Object, wanted map[string]string) bool {
	has := item.GetLabels()
	for key, value := range wanted {
		if has[key] != value {
			return false
		}
	}
	return true
}

func (c *cluster) nextVersion() string {
	c.version++
	return strconv.Itoa(c.version)
}
