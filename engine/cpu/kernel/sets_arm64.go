package kernel

func machineSets() []*Set { return []*Set{neon} }
