/** An SVG path, 16 by 16. */
export const LOGO_PATH = "M0 1q8 2 16 0l-1 3h-2v2h2v2h-2v7h-2V8H5v7H3V8H1V6h2V4H1zm5 3v2h6V4z";
