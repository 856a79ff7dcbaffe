package apache

import (
	"encoding/json"
	"strings"
)

// object is a JSON object whose members are left as they are.
type object map[string]json.RawMessage

// members returns those that are not null. Anything but an object has none.
func members(raw json.RawMessage) object {
	var all object
	if json.Unmarshal(raw, &all) != nil || all == nil {
		return object{}
	}
	for name, value := range all {
		if string(value) == "null" {
			delete(all, name)
		}
	}
	return all
}

// encode is for values that hold nothing that could fail to encode.
func encode[T any](value T) json.RawMessage {
	raw, _ := json.Marshal(value)
	return raw
}

// readable returns JSON for people to read too, without escapes for '<', '>' and '&'.
func readable[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Nothing that is passed here can fail to encode.
	return strings.TrimSpace(text.String())
}
