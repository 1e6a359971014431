package weights

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
)

const saveStateDict = "save only the weights, with torch.save(network.state_dict(), path)"

var errMalformed = errors.New("malformed pickle")

// foreignCodeError is a pickle's request for something outside the allow-list.
type foreignCodeError struct{ name string }

func (e foreignCodeError) Error() string {
	return fmt.Sprintf("asks for the Python code %q, which frost does not run; %s", e.name, saveStateDict)
}

// loader reads the pickles of one PyTorch file and notes the storages they name.
type loader struct {
	rest     []byte
	storages map[string]*storage
}

func newLoader(data []byte) *loader {
	return &loader{rest: data, storages: map[string]*storage{}}
}

// next unpickles one object from the front of l.rest.
func (l *loader) next() (value any, err error) {
	// gopickle panics on some malformed streams. The builders below rely on this
	// too: they assert the types of their arguments.
	defer func() {
		if recover() != nil {
			value, err = nil, damaged(errMalformed)
		}
	}()
	var stream []byte
	if stream, l.rest, err = splitPickle(l.rest); err != nil {
		return nil, damaged(err)
	}
	unpickler := pickle.NewUnpickler(bytes.NewReader(stream))
	unpickler.FindClass = findAllowed
	unpickler.PersistentLoad = l.storageOf
	if value, err = unpickler.Load(); err != nil && !errors.As(err, &foreignCodeError{}) {
		// gopickle's messages dump whole Go values.
		return nil, damaged(errMalformed)
	}
	return value, err
}

// findAllowed is the allow-list. gopickle adds Python's plain containers to it.
func findAllowed(module, name string) (any, error) {
	switch module + "." + name {
	case "torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2":
		return builder(buildTensor), nil
	case "torch._utils._rebuild_parameter":
		return builder(func(args []any) any { return args[0] }), nil
	case "collections." + orderedDictAlias:
		return builder(buildOrderedDict), nil
	}
	for _, element := range elementTypes {
		if name == element.torchStorage && (module == "torch" || module == "torch.cuda") {
			return element, nil
		}
	}
	return nil, foreignCodeError{module + "." + name}
}

// builder stands in for a Python callable.
type builder func(args []any) any

func (b builder) Call(args ...any) (any, error) { return b(args), nil }

// storageOf resolves ("storage", type, key, device, count), to which legacy
// files add None or (view key, offset, count).
func (l *loader) storageOf(id any) (any, error) {
	fields := items(id)
	key := fields[2].(string)
	if l.storages[key] == nil {
		l.storages[key] = &storage{element: fields[1].(elementType)}
	}
	view := storageView{storage: l.storages[key]}
	if len(fields) > 5 && fields[5] != nil {
		view.offset = items(fields[5])[1].(int)
	}
	return view, nil
}

// buildTensor takes (storage, offset, shape, strides, ...).
func buildTensor(args []any) any {
	view := args[0].(storageView)
	view.offset += args[1].(int)
	return &stridedTensor{storageView: view, shape: integers(args[2]), strides: integers(args[3])}
}

// buildOrderedDict takes nothing or, from Python 2, a list of pairs.
func buildOrderedDict(args []any) any {
	dict := types.NewOrderedDict()
	if len(args) > 0 {
		for _, pair := range items(args[0]) {
			dict.Set(items(pair)[0], items(pair)[1])
		}
	}
	return dict
}

func items(sequence any) []any {
	if list, ok := sequence.(*types.List); ok {
		return *list
	}
	return *sequence.(*types.Tuple)
}

func integers(sequence any) []int {
	values := make([]int, len(items(sequence)))
	for i, item := range items(sequence) {
		values[i] = item.(int)
	}
	return values
}
