export { StaysOpen } from './lane.views.js';
export { OwnedService as LaneViews } from './owned.service.js';
