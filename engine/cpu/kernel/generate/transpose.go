package main

// transposer is a machine that can transpose a square of vectors.
type transposer interface {
	// transposeBlock takes rows in the registers from 0, and returns the
	// register of the first column.
	transposeBlock() vec
}

func emitTranspose(m machine, shuffles transposer) string {
	const (
		srcBand reg = iota
		dstBand
		srcBlock
		dstCursor
		srcCursor
		srcStride
		dstStride
		blocksLeft
	)
	lanes := vec(m.traits().lanes)
	return function(m, "Transpose", "transposeArgs", func() {
		m.loadField(srcBand, "transposeArgs_src")
		m.loadField(dstBand, "transposeArgs_dst")
		m.loadField(srcStride, "transposeArgs_srcRow")
		m.loadField(dstStride, "transposeArgs_dstRow")
		bands := m.text().here("band")
		m.move(srcBlock, srcBand)
		m.move(dstCursor, dstBand)
		m.loadField(blocksLeft, "transposeArgs_across")
		blocks := m.text().here("block")
		m.move(srcCursor, srcBlock)
		for row := range lanes {
			m.load(row, at(srcCursor, 0))
			m.addReg(srcCursor, srcStride)
		}
		first := shuffles.transposeBlock()
		for column := range lanes {
			m.store(at(dstCursor, 0), first+column)
			m.addReg(dstCursor, dstStride)
		}
		m.addInt(srcBlock, m.traits().bytes())
		m.repeatWhile(blocksLeft, blocks)
		for range lanes {
			m.addReg(srcBand, srcStride)
		}
		m.addInt(dstBand, m.traits().bytes())
		m.repeatWhileField("transposeArgs_down", bands)
	})
}
