import { remembered } from './remembered.js'

const tokenInAddress = (): string | null => new URLSearchParams(location.hash.slice(1)).get('token')

/** Moves the token out of the address bar and the tab's history, where a screenshot or a copied link would carry it. */
export function takeToken(): string | null {
  // A signed-in address pasted into an open tab changes only the hash, which loads nothing by itself.
  addEventListener('hashchange', () => tokenInAddress() !== null && location.reload())
  const token = tokenInAddress()
  if (token === null) return remembered.get('token')
  history.replaceState(null, '', location.pathname)
  return token
}
