const storageKey = "frost.token";

export function token(): string | null {
  return sessionStorage.getItem(storageKey);
}

export function saveToken(value: string): void {
  sessionStorage.setItem(storageKey, value);
}

/** Moves the token of the link that `frost serve` prints out of the address bar. */
export function adoptTokenFromAddress(): void {
  const value = new URLSearchParams(location.hash.slice(1)).get("token");
  if (value) {
    saveToken(value);
    history.replaceState(null, "", location.pathname);
  }
}
