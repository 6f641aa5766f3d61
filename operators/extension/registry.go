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
	if indexOf(registry, x.Name) >= 0 {
		return fmt.Errorf("there is already a stream function %q", x.Name)
	}
	registry = append(slices.Clip(registry), x)
	return nil
}

// Find returns the stream function of a name, however that is spelled.
func Find(name string) (extensions.Extension, bool) {
	all := All()
	if i := indexOf(all, name); i >= 0 {
		return all[i], true
	}
	return extensions.Extension{}, false
}

func indexOf(all []extensions.Extension, name string) int {
	return slices.IndexFunc(all, func(x extensions.Extension) bool { return sql.FoldCall(x.Name) == sql.FoldCall(name) })
}

// All lists the stream functions.
func All() []extensions.Extension {
	registryLock.Lock()
	defer registryLock.Unlock()
	return registry
}
