package dialects

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/flinkconf"
)

// Setter stores the value of a key, or says what the value must be and leaves its target alone.
type Setter func(text string) error

// Boolean takes true or false.
func Boolean(target *bool) Setter { return Either(target, "false", "true") }

// Either sets its target for the second of two words.
func Either(target *bool, first, second string) Setter {
	return func(text string) error {
		if !strings.EqualFold(text, first) && !strings.EqualFold(text, second) {
			return fmt.Errorf("must be %s or %s", first, second)
		}
		*target = strings.EqualFold(text, second)
		return nil
	}
}

// Count takes a whole number.
func Count(target *int32) Setter {
	return func(text string) error {
		number, err := strconv.ParseInt(text, 10, 32)
		if err != nil || number < 0 {
			return errors.New("must be a whole number that is not negative")
		}
		*target = int32(number)
		return nil
	}
}

// Duration takes one as Flink writes it.
func Duration(target *time.Duration) Setter {
	return func(text string) error {
		length, ok := flinkconf.ParseDuration(text)
		if !ok {
			return errors.New(`must be a duration such as "90 s", "5 min" or "1 d"`)
		}
		*target = length
		return nil
	}
}

// Limit is a duration for which the model takes zero to mean none, so a zero becomes an instant.
func Limit(target *time.Duration) Setter {
	return func(text string) error {
		if err := Duration(target)(text); err != nil {
			return err
		}
		*target = max(*target, time.Nanosecond)
		return nil
	}
}
