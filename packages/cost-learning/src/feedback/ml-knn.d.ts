declare module 'ml-knn' {
  export default class Classifier {
    constructor(points: number[][], labels: number[], options: { k: number });
    predict(point: number[]): number;
  }
}
