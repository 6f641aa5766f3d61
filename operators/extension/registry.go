package extension

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/freshet-sql/freshet/extensions"
	"github.com/freshet-sql/freshet/extensions/reorder"
	"github.com/freshet-sql/freshet/extensions/siddhi"
	"github.com/freshet-sql/freshet/sql"
)

var (
	registryLock sync.Mutex
	registry     = slices.Concat(reorder.Extensions(), siddhi.Extensions())
)

// Register adds a stream function for every engine of the process.
func Register(x extensions.Extension) error {
	if x.Name == "" || x.Plan == nil {
		return errors.New("an extension needs a Name and a Plan")
	}
	registryLock.Lock()
	defer registryLock.Unlock()
	if slices.ContainsFunc(registry, func(other extensions.Extension) bool { return sql.FoldCall(other.Name) == sql.FoldCall(x.Name) }) {
		return fmt.Errorf("there is already a stream function %q", x.Name)
	}
	registry = append(slices.Clip(registry), x)
	return nil
}

// All lists the stream functions.
func All() []extensions.Extension {
	registryLock.Lock()
	defer registryLock.Unlock()
	return registry
}
