#include "features/matrix.h"

#include "base/vectors.h"

namespace jointdec {
namespace {

// The left factor's element (i, k) is a[i * row_step + k * inner_step].
void multiply(const float* a, size_t row_step, size_t inner_step, const Matrix& b, Matrix& out) {
  vectorised([&]<size_t kLanes>(Lanes<kLanes>) {
    typedef float Vector __attribute__((vector_size(4 * kLanes), may_alias));
    // A tile of the result, two vectors wide, stays in half of the registers.
    constexpr size_t kRows = kLanes == 16 ? 8 : 4;
    const size_t width = b.columns(), inner = b.rows();
    for (size_t column = 0; column < width; column += 2 * kLanes) {
      for (size_t row = 0; row < out.rows(); row += kRows) {
        Vector sums[kRows][2] = {};
        const float *left = a + row * row_step, *right = b[0] + column;
        for (size_t k = 0; k < inner; ++k, left += inner_step, right += width) {
          const Vector* pair = reinterpret_cast<const Vector*>(right);
#pragma GCC unroll 8
          for (size_t i = 0; i < kRows; ++i) {
            sums[i][0] += left[i * row_step] * pair[0];
            sums[i][1] += left[i * row_step] * pair[1];
          }
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < kRows; ++i) {
          Vector* pair = reinterpret_cast<Vector*>(out[row + i] + column);
          pair[0] = sums[i][0], pair[1] = sums[i][1];
        }
      }
    }
  });
}

}  // namespace

void multiply(const Matrix& a, const Matrix& b, Matrix& out) {
  multiply(a[0], a.columns(), 1, b, out);
}

void multiply_transposed(const Matrix& a, const Matrix& b, Matrix& out) {
  multiply(a[0], 1, a.columns(), b, out);
}

void transpose(const Matrix& a, Matrix& out) {
  constexpr size_t kTile = 16;
  const size_t rows = a.rows(), columns = a.columns();
  for (size_t top = 0; top < rows; top += kTile) {
    for (size_t column = 0; column < columns; ++column) {
      const float* from = a[top] + column;
      float* to = out[column] + top;
      for (size_t row = 0; row < kTile; ++row) to[row] = from[row * columns];
    }
  }
}

}  // namespace jointdec
