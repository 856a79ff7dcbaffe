package apache

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

func schedule(target *model.Schedule) dialects.Setter {
	return func(text string) error {
		if every, ok := flinkconf.ParseDuration(text); ok || text == "" {
			target.Every, target.Cron = every, ""
			return nil
		}
		if _, err := (model.Schedule{Cron: text}).Next(time.Unix(0, 0)); err != nil {
			return fmt.Errorf(`must be a duration such as "6 h", or a cron expression of 6 or 7 fields such as "0 0 3 * * ?" (%.100s)`, err.Error())
		}
		target.Every, target.Cron = 0, text
		return nil
	}
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

func headers(target *map[string]string) dialects.Setter {
	return func(text string) error {
		entries, err := flinkconf.ParseMap(text)
		if err != nil {
			return err
		}
		for name, value := range entries {
			if !headerName.MatchString(name) || strings.ContainsFunc(value, unicode.IsControl) {
				return errors.New("must hold names of HTTP headers, with values of one line")
			}
		}
		*target = entries
		return nil
	}
}
