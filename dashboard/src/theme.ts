import { createTheme, type CSSVariablesResolver } from '@mantine/core';

export const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: 9,
  defaultRadius: 'md',
  respectReducedMotion: true,
  headings: { sizes: { h1: { fontSize: '1.5rem' }, h2: { fontSize: '1.05rem' }, h3: { fontSize: '0.95rem' } } },
  components: {
    Anchor: { defaultProps: { inherit: true } },
    Badge: {
      defaultProps: { variant: 'light', tt: 'none', radius: 'sm', fz: 'xs' },
      styles: { root: { minWidth: 'max-content' } },
    },
    InputWrapper: { defaultProps: { inputWrapperOrder: ['label', 'input', 'error', 'description'] } },
    Modal: { defaultProps: { closeButtonProps: { 'aria-label': 'Close' } }, styles: { title: { fontWeight: 600 } } },
  },
});

/** The library's own greys, yellows and links fall short of a contrast of 4.5. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--page': '#f6f7f9',
    '--mantine-color-dimmed': '#596069',
    '--mantine-color-placeholder': '#6b727b',
    '--mantine-color-error': '#b02525',
    '--mantine-color-teal-light-color': '#06664a',
    '--mantine-color-red-light-color': '#b02525',
    '--mantine-color-yellow-light-color': '#774a00',
    '--mantine-color-indigo-light-color': '#2b3f9f',
    '--mantine-color-blue-light-color': '#135697',
  },
  dark: {
    '--page': '#1b1b1d',
    '--mantine-color-dimmed': '#a9acb2',
    '--mantine-color-placeholder': '#9a9da3',
    '--mantine-color-error': '#ff8787',
    '--mantine-color-anchor': '#91a7ff',
    '--gain': '#38d9a9',
    '--loss': '#ff8787',
  },
});
