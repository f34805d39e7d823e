#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace jointdec {

// Floats by row. Each row starts on a cache line.
class Matrix {
 public:
  // The number of columns is a multiple of this.
  static constexpr size_t kColumnStep = 32;

  Matrix() = default;
  Matrix(size_t rows, size_t columns)
      : rows_(rows), columns_(columns), blocks_(rows * columns / kColumnStep) {}

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  float* operator[](size_t row) { return values().data() + row * columns_; }
  const float* operator[](size_t row) const {
    return reinterpret_cast<const float*>(blocks_.data()) + row * columns_;
  }
  std::span<float> values() { return {reinterpret_cast<float*>(blocks_.data()), rows_ * columns_}; }
  // Appends a row of zeros.
  float* add_row() {
    blocks_.resize(++rows_ * columns_ / kColumnStep);
    return (*this)[rows_ - 1];
  }

 private:
  struct alignas(64) Block {
    float values[kColumnStep];
  };

  size_t rows_ = 0, columns_ = 0;
  std::vector<Block> blocks_;
};

// out = a · b. The rows of `out` must be a multiple of 8.
void multiply(const Matrix& a, const Matrix& b, Matrix& out);
// out = aᵀ · b
void multiply_transposed(const Matrix& a, const Matrix& b, Matrix& out);
// out = aᵀ
void transpose(const Matrix& a, Matrix& out);

}  // namespace jointdec
