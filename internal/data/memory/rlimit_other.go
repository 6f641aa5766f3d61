//go:build !linux

package memory

import "errors"

func fromResourceLimit() (uint64, error) { return 0, errors.ErrUnsupported }
