// Users' text enters the page only through these functions or as a `value`, so it is never markup.

export const byId = (id) => document.getElementById(id);

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// The text in pieces, with what `wrap` makes of each word in place of that word.
export function withWords(text, offsets, wrap) {
  const characters = Array.from(text); // The server counts code points, and a string does not.
  const pieces = document.createDocumentFragment();
  let done = 0;
  offsets.forEach(([begin, end], at) => {
    if (begin < done) return;
    pieces.append(characters.slice(done, begin).join(""));
    pieces.append(wrap(characters.slice(begin, end).join(""), at));
    done = end;
  });
  pieces.append(characters.slice(done).join(""));
  return pieces;
}
