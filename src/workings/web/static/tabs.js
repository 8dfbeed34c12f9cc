// A tab leads back to its page as it was left, even after a reload.

const left = new Map();
const keyOf = (page) => `workings ${location.pathname} ${page}`;

export function rememberAddress(page, address) {
  left.set(page, address);
  try {
    sessionStorage.setItem(keyOf(page), address);
  } catch {
    // A browser may refuse storage. The address is then kept until a reload.
  }
}

function stored(page) {
  try {
    return sessionStorage.getItem(keyOf(page));
  } catch {
    return null;
  }
}

export function lastAddressOf(page) {
  return left.get(page) ?? stored(page) ?? `page=${page}`;
}
