# Words that only a picture can check.
# Of the looks in one group, an object has one. The namer reads a look's own name; the words after it mean the same.
groups:
  material:
    wooden: [wood, oak, pine, walnut, timber]
    metal: [steel, stainless, aluminium, aluminum, iron, chrome]
    plastic: []
    glass: []
    fabric: [cloth, upholstered, padded, cushioned]
    leather: []
    cardboard: []
    ceramic: [porcelain]
    wicker: [woven, rattan]
  pattern:
    plain: []
    striped: [stripy, stripes]
    floral: [flowery, flowered]
    checkered: [chequered, checked, plaid]
    dotted: [spotted, spotty]
  opening:
    open: [opened, ajar]
    closed: [shut]
  filling:
    empty: []
    full: [filled]
  order:
    tidy: [neat]
    messy: [untidy, cluttered, unmade]
# The namer takes these more surely than the look's name before the noun. To it, any door looks a little open.
wordings: {open door: open doorway into another room, closed door: shut door}
# Nothing checks these.
unseen: [old, new, modern, fancy, nice, soft, comfortable, heavy, broken, clean, dirty, sturdy, hot, cold, warm, wet,
         locked, unlocked, favourite, favorite, expensive, cheap, spare, folded, shiny, patterned, colorful]
# After a noun, these begin what the object itself may show: "the mug with flowers on it".
details: [with, of, showing, depicting, saying, labelled, labeled, marked, that says, which says, that shows, that has]
# A part that has no region of its own is answered with its whole.
parts: [door, drawer, handle, knob, lid, leg, arm, armrest, backrest, seat, cushion, headboard, shade, screen, frame,
        shelf, wheel, tap, faucet, button]
