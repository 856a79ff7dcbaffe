package model

// Ref names one resource that Sluice operates.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (r Ref) String() string { return r.Kind + "/" + r.Namespace + "/" + r.Name }
