package schemaform

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// An item keeps its key when another is removed, so no typed value has to move.

// AddItem appends an empty item to the named list, and returns the item's name.
func AddItem(values url.Values, list string) string {
	key := strconv.Itoa(slices.Max(append(keysOf(values, list), -1)) + 1)
	values.Add(list, key)
	return list + "/" + key
}

// RemoveItem removes the named item, with all that was typed in it.
func RemoveItem(values url.Values, item string) {
	cut := strings.LastIndex(item, "/")
	if cut < 0 {
		return
	}
	list := item[:cut]
	values[list] = slices.DeleteFunc(values[list], func(key string) bool { return key == item[cut+1:] })
	for name := range values {
		if strings.HasPrefix(name+"/", item+"/") {
			values.Del(name)
		}
	}
}

// keysOf passes over what is no key, such as the empty value that marks a list as seen.
func keysOf(values url.Values, list string) (keys []int) {
	for _, text := range values[list] {
		if key, err := strconv.ParseUint(text, 10, 16); err == nil {
			keys = append(keys, int(key))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// ItemKey returns the value that stands for an item among those of its list.
func (f *Field) ItemKey() string { return f.Name[strings.LastIndex(f.Name, "/")+1:] }
